"""How urgent it is: the highest level that anything calls for, never the top condition's alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from askdx.consult.entries import DURATION, INTENSITY
from askdx.consult.red_flags import EMERGENCY, ROUTINE, SAME_DAY, SELF_CARE
from askdx.consult.screening import Screening
from askdx.domain.arrays import Floats
from askdx.domain.catalog import URGENCIES, Catalog

# An emergency condition this likely is worth a question that would rule it out.
PLAUSIBLE = 0.02
# Each level is advised once the conditions of that urgency or higher are this likely together.
_ENOUGH = {EMERGENCY: 0.5, SAME_DAY: 0.5, ROUTINE: 0.5}
# Emergency conditions that stay this likely need a clinician today.
_NOT_RULED_OUT = 0.15


class Ground(NamedTuple):
    """One reason for a level. `key` names its sentence, which may speak of `about`."""

    urgency: str
    key: str
    about: str = ""  # a red flag's id, or a condition's


class Dangers:
    """The urgency of a catalog's conditions. One without a label counts as routine."""

    def __init__(self, catalog: Catalog) -> None:
        self._ids = [condition.id for condition in catalog.conditions]
        self.known = any(condition.urgency for condition in catalog.conditions)
        rank = np.array([URGENCIES.index(c.urgency or ROUTINE) for c in catalog.conditions])
        self._at_least = {level: rank <= URGENCIES.index(level) for level in _ENOUGH}

    def plausible(self, belief: Floats) -> list[int]:
        """The emergency conditions that are still in question, likeliest first."""
        found = np.flatnonzero(self._at_least[EMERGENCY] & (belief >= PLAUSIBLE))
        return sorted(found.tolist(), key=lambda condition: -belief[condition])

    def ground(self, belief: Floats) -> Ground:
        for level, enough in _ENOUGH.items():
            mass, leader = self._share(belief, level)
            if mass >= enough:
                return Ground(level, f"conditions_{level}", leader)
            if level == EMERGENCY and mass >= _NOT_RULED_OUT:
                return Ground(SAME_DAY, "not_ruled_out", leader)
        return Ground(SELF_CARE, f"conditions_{SELF_CARE}")

    def _share(self, belief: Floats, level: str) -> tuple[float, str]:
        among = belief * self._at_least[level]
        return float(among.sum()), self._ids[among.argmax()]


@dataclass(frozen=True)
class Triage:
    screening: Screening
    dangers: Dangers
    belief: Floats
    out_of_scope: bool
    screened: bool  # whether red flags are asked about at all

    def grounds(self) -> list[Ground]:
        """The reasons for the highest level; none if there is no means to tell."""
        found = [Ground(flag.urgency, "flag", flag.id) for flag in self.screening.raised]
        found += self._from_person()
        if self.dangers.known:
            found += self._from_model()
        else:  # "routine" would reassure, on no knowledge of the conditions
            found = [ground for ground in found if ground.urgency in (EMERGENCY, SAME_DAY)]
        level = min((ground.urgency for ground in found), key=URGENCIES.index, default=None)
        return [ground for ground in found if ground.urgency == level]

    @property
    def level(self) -> str | None:
        return next((ground.urgency for ground in self.grounds()), None)

    def _from_person(self) -> Iterator[Ground]:
        screening = self.screening
        signs, choices, said = screening.signs, screening.told.choices, screening.told.flags
        if choices.get(INTENSITY) == "severe" or "rated_severe" in signs:
            yield Ground(SAME_DAY, "intensity")
        if choices.get(DURATION) == "months":
            yield Ground(ROUTINE, "duration")
        if "newborn" in signs:
            yield Ground(SAME_DAY, "newborn")
        if not signs.isdisjoint({"baby", "elderly", "pregnant", "weak_immunity"}):
            yield Ground(ROUTINE, "frail")
        if any(flag.id in said for flag in screening.unsettled(EMERGENCY)):
            yield Ground(SAME_DAY, "unsure")
        if None in said.values():
            yield Ground(ROUTINE, "unsure")

    def _from_model(self) -> Iterator[Ground]:
        if self.screened and self.screening.closing([EMERGENCY, SAME_DAY]):
            yield Ground(SAME_DAY if self.screening.unsettled(EMERGENCY) else ROUTINE, "unfinished")
        if self.out_of_scope:
            yield Ground(ROUTINE, "out_of_scope")
        else:
            yield self.dangers.ground(self.belief)
