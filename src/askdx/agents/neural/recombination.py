"""Synthetic patients, put together from the answers of real ones."""

import numpy as np

from askdx.domain.arrays import SEXES, Ints
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog

_DONORS = 50_000  # more would add memory and no variety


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
