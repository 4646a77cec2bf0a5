"""The one contract that every agent keeps. A live interview is a batch of one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np

from askdx.agents.settings import Settings
from askdx.domain.arrays import STOP, UNKNOWN_SEX, YES, Array, Floats, Ints
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Dataset, Knowledge
from askdx.domain.state import Answers, Patients, State
from askdx.domain.transcript import Goal

Weights: TypeAlias = Mapping[str, Array]
# Called with a task's name, the steps done and the steps in all.
Progress: TypeAlias = Callable[[str, int, int], None]
SettingsT = TypeVar("SettingsT", bound=Settings)

_HIGHEST_RATE = 0.8


def ignore(*_: object) -> None:
    """For when nobody listens."""


@dataclass(frozen=True)
class Run:
    """The circumstances of one training."""

    seed: int = 0
    folder: Path | None = None  # for checkpoints and the metrics log; None keeps neither
    resume: bool = False  # go on from the folder's checkpoint
    progress: Progress = ignore
    note: Callable[[str], None] = ignore  # tells the user something, in one line


class Agent(ABC, Generic[SettingsT]):
    """A method of interviewing, fitted to a catalog.

    A subclass writes `learn`, `choose` and `weigh`. It keeps what it learned in `weights` and
    what it knows of each patient in `State.memory`, so one agent serves any number of interviews.
    """

    settings_type: ClassVar[type[Any]] = Settings
    # Its memory depends on the order of its own questions (a subtask, a round), so a replay must
    # go turn by turn. Otherwise a replay gives it all later answers at once.
    sequential: ClassVar[bool] = False
    # It is handed the whole record, and so cannot interview anyone.
    offline: ClassVar[bool] = False
    # Its work is NumPy's and it changes nothing on itself, so batches can take a thread each.
    threaded: ClassVar[bool] = False
    # Its `rates` come from tables, and are good enough to tell that no condition fits.
    knows_rates: ClassVar[bool] = False
    # `choose` aims at the goal's budget as a mean. Otherwise the budget is a ceiling.
    aims_at_budget: ClassVar[bool] = False
    # A comparison may ask for its belief after every question, to plot that.
    cheap_belief: ClassVar[bool] = False

    def __init__(
        self, catalog: Catalog, settings: SettingsT, weights: Weights, max_questions: int
    ) -> None:
        self.catalog = catalog
        self.settings = settings
        self.weights = weights
        self.max_questions = max_questions

    @classmethod
    @abstractmethod
    def learn(cls, data: Dataset, settings: SettingsT, run: Run) -> Weights:
        """Learn from data whose test split has been emptied."""

    @abstractmethod
    def choose(self, state: State, goal: Goal) -> Ints:
        """For each patient, an askable finding or STOP. Asked twice, it must say the same."""

    @abstractmethod
    def weigh(self, state: State) -> Floats:
        """[patients, conditions]: the belief about the true condition, up to a factor a row."""

    @classmethod
    def fit(cls, data: Dataset, settings: SettingsT, run: Run) -> Self:
        weights = cls.learn(data.without_test(), settings, run)
        return cls(data.catalog, settings, weights, data.max_questions)

    def start(self, patients: Patients) -> State:
        """Extend this to set up `State.memory`."""
        return State.begin(self.catalog, patients)

    def observe(self, state: State, answers: Answers, asked: bool = True) -> None:
        """Take in each patient's answer: to this agent's question, or else one it did not ask."""
        state.record(answers)
        state.asked += asked

    def decide(self, state: State, goal: Goal) -> Ints:
        """Each patient's next question, or STOP."""
        going = (state.asked < self.limit(goal)) & state.askable.any(axis=1)
        if goal.budget is not None and not self.aims_at_budget:
            going &= state.asked < round(goal.budget)
        if not going.any():
            return np.full(len(state), STOP)
        return np.where(going, self.choose(state, goal), STOP)

    def suggest(self, state: State, findings: Floats, conditions: Floats) -> None:
        """Take in weak evidence from a complaint, in place of any before. It may be ignored.

        For each patient and from 0 to 1: how strongly the text hints at each slot, and names each
        condition. On a slot that is present, it marks the main complaint.
        """

    def screen(self, state: State, goal: Goal) -> list[int]:
        """The findings to put to one person at once; none when the interview is over."""
        finding = int(self.decide(state, goal)[0])
        return [] if finding == STOP else [finding]

    @cached_property
    def rates(self) -> Floats:
        """[conditions, slots]: the share of each condition's patients who say yes.

        By default a rough one, from the belief after each yes on its own.
        """
        count = self.catalog.slots.count
        each = np.arange(count)
        patients = Patients(
            np.full(count + 1, np.nan, np.float32),
            np.full(count + 1, UNKNOWN_SEX, np.int8),
            Answers(each, each, np.full(count, YES, np.int8)),  # the last patient says nothing
        )
        belief = self.belief(self.start(patients)) + 1e-6
        lift = (belief[:-1] / belief[-1]).T
        rates: Floats = _HIGHEST_RATE * lift / lift.max(axis=0)
        return rates

    @property
    def batch_size(self) -> int:
        """How many patients to interview at once, so that a turn's arrays stay in the cache."""
        cells = self.catalog.slots.count + len(self.catalog.conditions)
        return min(max(2**19 // cells, 64), 1024)

    def limit(self, goal: Goal) -> int:
        """The most questions that an interview can have."""
        limit = self.max_questions if goal.max_questions is None else goal.max_questions
        return min(limit, len(self.catalog.findings))

    def belief(self, state: State) -> Floats:
        """[patients, conditions]: the probability that each is the patient's. Rows sum to 1."""
        return among_possible(self.weigh(state), state)

    def belief_when_chosen(self, state: State) -> Floats | None:
        """The belief behind the questions just chosen, if it was kept. It words their reasons."""
        return None

    def differential(self, state: State) -> Floats:
        """[patients, conditions]: shares of a doctor's list, on which are those above 0.01."""
        return self.belief(state)


class TableAgent(Agent[SettingsT]):
    """An agent whose knowledge is a table of rates, which more cases can be added to."""

    knows_rates = cheap_belief = True

    @abstractmethod
    def knowledge(self) -> Knowledge:
        """What it holds true, as a table that patients can be drawn from."""

    @abstractmethod
    def updated(self, cases: Cases) -> Self:
        """This agent with more cases counted."""


def among_possible(weights: Floats, state: State) -> Floats:
    """Probabilities that respect age, sex and a clinician's verdicts."""
    kept: Floats = (weights + np.float32(1e-30)) * state.possible
    kept /= kept.sum(axis=1, keepdims=True)
    return kept
