"""The patient simulator as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from askdx.domain.arrays import AGE_BANDS, MAYBE, SEXES, Codes, age_band
from askdx.domain.dataset import Dataset
from askdx.domain.state import State
from askdx.errors import InputError
from askdx.simulation.simulator import Misreporting, Simulator

_OBSERVED_AGES_AND_SEXES = (len(AGE_BANDS) + 1, len(SEXES) + 1)


class InterviewEnv(gymnasium.Env[Codes, np.int64]):
    """One interview an episode, with a random patient of the split.

    Actions: the findings, to ask about one, then the conditions, to diagnose and end.
    `info["action_mask"]` marks the useful ones. A repeated question is answered, and costs a turn.

    Observation: a code for each slot (0 not asked, 1 yes, 2 no, 3 don't know, 4 maybe), then the
    age band and the sex, each counted from 1 with 0 for unknown.

    Reward: `-question_cost` for a question, 1 for the right diagnosis and 0 for a wrong one.

    End: a diagnosis terminates the episode. A question past the limit truncates it.
    """

    def __init__(
        self,
        data: Dataset,
        split: str = "train",
        *,
        max_questions: int | None = None,
        question_cost: float = 0.01,
        miss: float = 0.0,
        false_yes: float = 0.0,
    ) -> None:
        self.catalog = data.catalog
        self.max_questions = data.max_questions if max_questions is None else max_questions
        self.question_cost = question_cost
        self._cases = data.split(split)
        self._misreporting = Misreporting(miss, false_yes)
        self._row = np.zeros(1, np.int64)
        self.action_space = spaces.Discrete(len(data.catalog.findings + data.catalog.conditions))
        self.observation_space = spaces.MultiDiscrete(
            np.array([MAYBE + 1] * data.catalog.slots.count + [*_OBSERVED_AGES_AND_SEXES]),
            dtype=np.int8,
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Codes, dict[str, Any]]:
        """`options={"case": n}` picks the split's nth patient."""
        super().reset(seed=seed)
        case = (options or {}).get("case", self.np_random.integers(len(self._cases)))
        if not 0 <= case < len(self._cases):
            raise InputError(f"There is no case {case}: the split has {len(self._cases)}.")
        self._simulator = Simulator(
            self.catalog, self._cases[case : case + 1], self._misreporting, self.np_random
        )
        self._state = State.begin(self.catalog, self._simulator.patients(self._row))
        self._person = np.array([age_band(self._state.age)[0], self._state.sex[0]], np.int8) + 1
        return self._observation(), self._info()

    def step(self, action: np.int64) -> tuple[Codes, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise InputError(f"The action {action!r} is not in {self.action_space}.")
        condition = int(action) - len(self.catalog.findings)
        if condition >= 0:
            right = condition == self._simulator.cases.condition[0]
            return self._observation(), float(right), True, False, self._info()
        truncated = bool(self._state.asked[0] >= self.max_questions)
        if not truncated:
            self._state.record(self._simulator.answer(self._row, np.array([action])))
            self._state.asked += 1
        return self._observation(), -self.question_cost, False, truncated, self._info()

    def _observation(self) -> Codes:
        return np.concatenate([self._state.answers[0], self._person])

    def _info(self) -> dict[str, Any]:
        state = self._state
        askable = state.askable[0] & (state.asked[0] < self.max_questions)
        return {"action_mask": np.concatenate([askable, state.possible[0]]).view(np.int8)}
