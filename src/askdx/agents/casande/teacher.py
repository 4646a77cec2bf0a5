"""Differentials for synthetic patients, from a network that is fitted on the real ones."""

from dataclasses import replace
from functools import cached_property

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
        self._data, self._catalog, self._epochs, self._run = data, data.catalog, epochs, run

    def __call__(self, cases: Cases) -> Cases:
        return replace(cases, differential=self._head.shares(*self._records(cases)))

    @cached_property
    def _head(self) -> differential.DifferentialHead:
        """It depends on the seed alone, so a resumed training fits the same one again."""
        train, rng = self._data.train, np.random.default_rng(self._run.seed)
        cases = train[rng.permutation(len(train))[:_MOST_CASES]]
        slots = differential.input_slots(self._catalog, cases.answers() == YES)
        inputs = differential.features(*self._records(cases), slots)
        truth = cases.targets(len(self._catalog.conditions))
        weights = differential.learn_differential(
            [inputs], truth, _WIDTH, self._epochs, rng, self._run.progress
        )
        return differential.DifferentialHead(weights | {"differential.slots": slots})

    def _records(self, cases: Cases) -> tuple[State, Floats]:
        patients = Patients(cases.age, cases.sex, Answers.of(cases.answers()))
        certain = cases.condition[:, None] == np.arange(len(self._catalog.conditions))
        return State.begin(self._catalog, patients), certain.astype(np.float32)
