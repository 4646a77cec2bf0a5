"""Diaformer's interviews, and its supervised training on records in any order."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from askdx.agents.contract import Agent, Run, Weights
from askdx.agents.diaformer.network import DiaformerSettings, Network
from askdx.agents.diaformer.tokens import Tokeniser, Tokens, by_length
from askdx.agents.neural.networks import adam, array, arrays_of, descend, tensor, with_arrays
from askdx.agents.neural.patients import training_patients
from askdx.agents.neural.q_learning import best
from askdx.agents.neural.schedules import warm_then_decay
from askdx.agents.neural.training import Learner, Step, train
from askdx.domain.arrays import STOP, Bools, Codes, Floats, Ints, softmax
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Dataset
from askdx.domain.state import Answers, Patients, State
from askdx.domain.transcript import Goal

_READ_AT_ONCE = 128  # patients
_MAX_NORM = 1.0


class Diaformer(Agent[DiaformerSettings]):
    """An answer that adds no token leaves the ranking as it is, so the next one down is asked."""

    settings_type = DiaformerSettings
    cheap_belief = True

    def __init__(
        self, catalog: Catalog, settings: DiaformerSettings, weights: Weights, max_questions: int
    ) -> None:
        super().__init__(catalog, settings, weights, max_questions)
        self.tokeniser = Tokeniser(catalog, bool(weights["denials"]))
        self.network = with_arrays(Network(catalog, settings, self.tokeniser), weights)

    @classmethod
    def learn(cls, data: Dataset, settings: DiaformerSettings, run: Run) -> Weights:
        return train(DiaformerLearner, data, settings, run)

    def start(self, patients: Patients) -> State:
        state = super().start(patients)
        state.memory = {
            "told": self.tokeniser.told(state.answers),
            "next": np.zeros((len(state), len(self.catalog.findings) + 1), np.float32),
            "belief": np.zeros(state.possible.shape, np.float32),
        }
        self._read(state, np.arange(len(state)))
        return state

    def observe(self, state: State, answers: Answers, asked: bool = True) -> None:
        super().observe(state, answers, asked)
        told = self.tokeniser.told(state.answers)
        changed = np.flatnonzero((told != state.memory["told"]).any(axis=1))
        state.memory["told"][changed] = told[changed]
        self._read(state, changed)

    def choose(self, state: State, goal: Goal) -> Ints:
        chances, end = state.memory["next"][:, :-1], state.memory["next"][:, -1]
        questions = best(chances, state.askable)
        unlikely = chances[np.arange(len(state)), questions] < self.settings.least
        return np.where(unlikely | (end > self.settings.end), STOP, questions)

    def weigh(self, state: State) -> Floats:
        return state.memory["belief"]

    def _read(self, state: State, rows: Ints) -> None:
        told = state.memory["told"]
        for group in by_length(self.tokeniser.lengths(told[rows]), _READ_AT_ONCE):
            some = rows[group]
            tokens = self.tokeniser(
                told[some], state.opening[some], state.age[some], state.sex[some]
            )
            with torch.inference_mode():
                following, conditions = self.network(tokens, tokens.length[:, None], tokens.length)
            state.memory["next"][some] = softmax(array(following[:, 0]))
            state.memory["belief"][some] = softmax(array(conditions))


def remaining(tokens: Tokens, queried: Ints, findings: int) -> Bools:
    """[patients, queries, findings + 1]: the findings that follow each prefix, or else END."""
    place = np.full((len(queried), findings), -1)
    patients, positions = np.nonzero(np.arange(tokens.order.shape[1]) < tokens.length[:, None])
    place[patients, tokens.findings[tokens.order[patients, positions]]] = positions
    ended = queried >= tokens.length[:, None]
    return np.concatenate([place[:, None] >= queried[:, :, None], ended[:, :, None]], axis=2)


def orderless_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """The mean cross-entropy of the targets, each with the other targets out of the softmax."""
    rivals = logits.masked_fill(targets, -torch.inf).logsumexp(dim=-1, keepdim=True)
    return (nn.functional.softplus(rivals - logits) * targets).sum(dim=-1) / targets.sum(dim=-1)


class DiaformerLearner(Learner[DiaformerSettings]):
    def __init__(self, data: Dataset, settings: DiaformerSettings, run: Run) -> None:
        super().__init__(data, settings, run)
        self.tokeniser = Tokeniser(data.catalog, denials=data.dialogues)
        self.network = Network(data.catalog, settings, self.tokeniser)
        self.optimiser = adam(self.network.parameters(), settings.rate, settings.decay)
        self.draw = training_patients(data, self.rng, settings)

    def step(self) -> Step:
        settings = self.settings
        cases = self.draw(settings.batch)[np.arange(settings.batch).repeat(settings.orders)]
        told = self.tokeniser.told(cases.answers())
        groups = by_length(self.tokeniser.lengths(told), settings.group)
        losses = [self._losses(cases[rows], told[rows]) for rows in groups]
        of_findings, of_conditions = (torch.cat(part).mean() for part in zip(*losses, strict=True))
        warm_until = min(settings.warm_up * settings.batch / settings.dialogues, 0.5)
        rate = warm_then_decay(settings.rate, self.progress, warm_until)
        loss = of_findings + settings.diagnosis_weight * of_conditions
        return Step(settings.batch, loss=descend(self.optimiser, loss, rate, _MAX_NORM))

    def agent(self) -> Diaformer:
        weights = arrays_of(self.network) | {"denials": np.array(self.data.dialogues)}
        return Diaformer(self.data.catalog, self.settings, weights, self.data.max_questions)

    def merit(self, metrics: Mapping[str, float]) -> float:
        return metrics.get("ddf1", metrics["accuracy"])

    def _losses(self, cases: Cases, told: Codes) -> tuple[Tensor, Tensor]:
        """One loss for each prefix that holds the opening, and one for each diagnosis."""
        tokens = self.tokeniser(told, cases.opening(), cases.age, cases.sex, self.rng)
        targets = cases.targets(len(self.data.catalog.conditions))
        implicit = tokens.length - tokens.explicit
        steps = np.arange(implicit.max() + 1)
        queried = np.minimum(tokens.explicit[:, None] + steps, tokens.length[:, None])
        cut = self.rng.random(len(targets)) < self.settings.partial
        diagnosed = tokens.length - cut * self.rng.integers(implicit + 1)
        following, conditions = self.network(tokens, queried, diagnosed)

        real = steps <= implicit[:, None]
        wanted = remaining(tokens, queried, len(self.data.catalog.findings))[real]
        return (
            orderless_losses(following[tensor(real)], tensor(wanted)),
            nn.functional.cross_entropy(conditions, tensor(targets), reduction="none"),
        )
