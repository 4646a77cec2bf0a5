"""How much of a belief rests on conditions that cannot wait."""

from typing import NamedTuple

import numpy as np

from askdx.consult.red_flags import ROUTINE
from askdx.domain.arrays import Floats
from askdx.domain.catalog import URGENCIES, Catalog

# An emergency condition this likely is worth a question that would rule it out.
_PLAUSIBLE = 0.02


class Danger(NamedTuple):
    shares: Floats  # the probability of each of URGENCIES
    leaders: list[str]  # for each, the likeliest condition that is at least so urgent


class Dangers:
    """The urgency of a catalog's conditions. One without a label counts as routine."""

    def __init__(self, catalog: Catalog) -> None:
        self._ids = [condition.id for condition in catalog.conditions]
        self.known = any(condition.urgency for condition in catalog.conditions)
        self._rank = np.array([URGENCIES.index(c.urgency or ROUTINE) for c in catalog.conditions])
        self._at_least = self._rank <= np.arange(len(URGENCIES))[:, None]

    def plausible(self, belief: Floats) -> list[int]:
        """The emergency conditions that are still in question, likeliest first."""
        found = np.flatnonzero(self._at_least[0] & (belief >= _PLAUSIBLE))
        return sorted(found.tolist(), key=lambda condition: -belief[condition])

    def of(self, belief: Floats) -> Danger:
        shares = np.bincount(self._rank, belief, len(URGENCIES)).astype(np.float64)
        return Danger(shares, [self._ids[at] for at in (self._at_least * belief).argmax(axis=1)])
