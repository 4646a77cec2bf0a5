"""The patients that a network trains on: the real cases, and new ones made from them."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from askdx.agents.neural.training import TrainingSettings
from askdx.data.synthetic import draw_cases, draw_opening
from askdx.domain.arrays import SEXES, YES, Ints
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Dataset

Draw: TypeAlias = Callable[[int], Cases]  # that many training patients
_DONORS = 50_000  # more would add memory and no variety


def training_patients(
    data: Dataset,
    rng: np.random.Generator,
    settings: TrainingSettings,
    teacher: Callable[[Cases], Cases] | None = None,
) -> Draw:
    """Random training cases, varied as the settings allow.

    Only cases that open with a single symptom are reopened. Recombined cases need a `teacher` if
    the real ones have differentials, and without one there are none.
    """
    if data.synthetic and (knowledge := data.knowledge):
        return lambda count: draw_cases(data.catalog, knowledge, count, rng)
    layout = data.catalog.slots
    openings = (layout.reduce(np.logical_or, batch.opening()) for batch in data.train.batches())
    reopen = (
        settings.reopen and not data.dialogues and all((o.sum(axis=1) == 1).all() for o in openings)
    )
    synthetic = settings.synthetic if teacher or data.train.differential is None else 0
    recombine = Recombiner(data.catalog, data.train) if synthetic else None

    def draw(count: int) -> Cases:
        cases = data.train[rng.integers(len(data.train), size=count)]
        if reopen:
            cases = _reopened(data.catalog, cases, rng)
        if recombine is None or not (made := rng.binomial(count, synthetic)):
            return cases
        new = recombine(cases[:made], rng)
        return Cases.join([teacher(new) if teacher else new, cases[made:]])

    return draw


def _reopened(catalog: Catalog, cases: Cases, rng: np.random.Generator) -> Cases:
    answers = cases.answers()
    opening = draw_opening(catalog, answers == YES, rng)
    return Cases.of(cases.condition, answers, opening, cases.age, cases.sex, cases.differential)


class Recombiner:
    """Swaps each answer for that of a random case of the same condition and sex.

    A finding and its children come from one donor, so they stay consistent.
    """

    def __init__(self, catalog: Catalog, donors: Cases) -> None:
        self._layout = catalog.slots
        donors = donors[np.random.default_rng(0).permutation(len(donors))[:_DONORS]]
        donors = donors[np.argsort(_kinds(donors), kind="stable")]
        self._kinds, self._answers = _kinds(donors), donors.answers()

    def __call__(self, cases: Cases, rng: np.random.Generator) -> Cases:
        """New patients with these ones' condition, age, sex and opening, and no differential."""
        layout = self._layout
        first = np.searchsorted(self._kinds, _kinds(cases))[:, None]
        count = np.searchsorted(self._kinds, _kinds(cases), side="right")[:, None] - first
        # Without a donor of their kind a patient stays as they are, whichever row is drawn.
        drawn = first + rng.integers(np.maximum(count, 1), size=(len(cases), len(layout.head)))
        family = layout.head[layout.finding]
        donor = drawn.clip(max=len(self._kinds) - 1)[:, family]

        opening = cases.opening()
        told = np.zeros(drawn.shape, bool)
        rows, slots = np.nonzero(opening)
        told[rows, family[slots]] = True
        kept = told[:, family] | (count == 0)
        answers = np.where(kept, cases.answers(), self._answers[donor, np.arange(layout.count)])
        return Cases.of(cases.condition, answers, opening, cases.age, cases.sex)


def _kinds(cases: Cases) -> Ints:
    return cases.condition * (len(SEXES) + 1) + cases.sex
