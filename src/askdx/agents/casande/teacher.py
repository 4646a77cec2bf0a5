"""Differentials for synthetic patients, from a network that is fitted on the real ones."""

from dataclasses import replace

import numpy as np

from askdx.agents.contract import Run
from askdx.agents.planner import differential
from askdx.domain.arrays import YES, Floats
from askdx.domain.cases import Cases
from askdx.domain.dataset import Dataset
from askdx.domain.state import Answers, Patients, State

_WIDTH = 384
_MOST_CASES = 100_000


class Teacher:
    """The planner's differential head. It reads whole records, with their true condition."""

    def __init__(self, data: Dataset, epochs: int, run: Run) -> None:
        self._catalog, rng = data.catalog, np.random.default_rng(run.seed)
        cases = data.train[rng.permutation(len(data.train))[:_MOST_CASES]]
        slots = differential.input_slots(data.catalog, cases.answers() == YES)
        inputs = differential.features(*self._records(cases), slots)
        truth = cases.targets(len(data.catalog.conditions))
        weights = differential.learn_differential(
            [inputs], truth, _WIDTH, epochs, rng, run.progress
        )
        self._head = differential.DifferentialHead(weights | {"differential.slots": slots})

    def __call__(self, cases: Cases) -> Cases:
        return replace(cases, differential=self._head.shares(*self._records(cases)))

    def _records(self, cases: Cases) -> tuple[State, Floats]:
        patients = Patients(cases.age, cases.sex, Answers.of(cases.answers()))
        certain = cases.condition[:, None] == np.arange(len(self._catalog.conditions))
        return State.begin(self._catalog, patients), certain.astype(np.float32)
