"""How urgent it is: the highest level that anything calls for, never the top condition's alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from askdx.consult.entries import DURATION, INTENSITY
from askdx.consult.red_flags import EMERGENCY, ROUTINE, SAME_DAY, SELF_CARE, WARNINGS, is_minor
from askdx.consult.signs import affirmed
from askdx.consult.situation import Situation
from askdx.domain.catalog import URGENCIES

# No model knows about red flags, duration or intensity. These answers multiply the odds of each
# of URGENCIES, which moves an open belief and leaves a settled one as it is.
_ODDS = {
    "flags denied": (0.3, 0.4, 1, 1),
    "hours": (1, 1, 0.5, 1),
    "days": (1, 1, 0.5, 1),
    "weeks": (0.5, 0.7, 1, 0.5),
    "months": (0.2, 0.3, 1, 0.3),
    "mild": (0.5, 0.5, 1, 2),
}
# Whatever the odds above, emergency conditions this likely need help now, or at least today.
_LIKELY, _NOT_RULED_OUT = 0.6, 0.2
# Nor is self-care advised while conditions that need care today are this likely.
_TOO_OPEN = 0.25
_SURE = 0.9
# Only emergency conditions this unlikely explain away answers that add up to a denied emergency.
_EXCLUDED = 0.002
_FRAIL = frozenset({"baby", "elderly", "pregnant", "weak_immunity"})


class Ground(NamedTuple):
    """One reason for a level. `key` names its sentence, which may speak of `about`."""

    urgency: str
    key: str
    about: str = ""  # a red flag's id, or a condition's


def grounds(situation: Situation) -> list[Ground]:
    """The reasons for the highest level; none if there is no means to tell."""
    return _highest(situation, [*_found(situation), *_unasked(situation)])


def settled_level(situation: Situation) -> str | None:
    """The level that would stand if every flag that is not yet asked were denied."""
    screening = situation.screening
    standing = {flag.id for flag in screening.confirmed}.union(screening.told.flags)
    found = [each for each in _found(situation) if each.key != "flag" or each.about in standing]
    return next((ground.urgency for ground in _highest(situation, found)), None)


def is_swayable(situation: Situation) -> bool:
    """Whether the conditions leave the level open enough for duration or intensity to move it."""
    dangers = situation.practice.dangers
    if not dangers.known or situation.out_of_scope:
        return False
    return bool(dangers.of(situation.belief).shares.max() < _SURE)


def _highest(situation: Situation, found: list[Ground]) -> list[Ground]:
    level = min((ground.urgency for ground in found), key=URGENCIES.index, default=None)
    if level == ROUTINE and not situation.practice.dangers.known:
        return []  # it would reassure, with no knowledge of the conditions
    return [ground for ground in found if ground.urgency == level]


def _found(situation: Situation) -> Iterator[Ground]:
    screening, told = situation.screening, situation.told
    for flag in screening.raised:
        yield Ground(flag.urgency, "flag", flag.id)
    for flag in screening.contradicted:
        if flag.urgency == EMERGENCY:
            yield Ground(SAME_DAY if _no_emergency(situation) else EMERGENCY, "implied", flag.id)
        elif flag.urgency == SAME_DAY:
            yield Ground(SAME_DAY if situation.out_of_scope else ROUTINE, "implied", flag.id)
    if told.choices.get(INTENSITY) == "severe" or "rated_severe" in screening.signs:
        yield Ground(SAME_DAY, "intensity")
    if told.choices.get(DURATION) == "months":
        yield Ground(ROUTINE, "duration")
    if not is_minor(affirmed(told.signs or {})):
        yield Ground(ROUTINE, "not_minor")
    if not _FRAIL.isdisjoint(screening.signs):
        yield Ground(ROUTINE, "frail")
    if any(flag.id in told.flags for flag in screening.unsettled(EMERGENCY)):
        yield Ground(SAME_DAY, "unsure")
    if None in told.flags.values() or screening.doubted:
        yield Ground(ROUTINE, "unsure")
    if situation.practice.dangers.known:
        yield from _from_conditions(situation)


def _no_emergency(situation: Situation) -> bool:
    """Whether the model knows the cause, and it is one that can wait."""
    dangers = situation.practice.dangers
    return not situation.out_of_scope and dangers.of(situation.belief).shares[0] < _EXCLUDED


def _unasked(situation: Situation) -> Iterator[Ground]:
    known = situation.practice.dangers.known
    if known and situation.screen and any(situation.flags_due([each]) for each in WARNINGS):
        fitting = situation.screening.unsettled(EMERGENCY)
        yield Ground(SAME_DAY if fitting else ROUTINE, "unfinished")


def _from_conditions(situation: Situation) -> Iterator[Ground]:
    shares, leaders = situation.practice.dangers.of(situation.belief)
    if situation.out_of_scope:
        yield Ground(ROUTINE, "out_of_scope")
        if shares[0] >= _SURE:  # the belief means little here, but this much is not ignored
            yield Ground(SAME_DAY, "resemblance")
        return
    if situation.stopped_early and not situation.confirmed:
        return  # too little was asked to name a condition

    odds = shares * np.prod([_ODDS[each] for each in _circumstances(situation)], axis=0)
    # The median level: the most urgent one that, with those above it, holds half of the odds.
    median = 0 if shares[0] >= _LIKELY else int(np.searchsorted(odds.cumsum(), odds.sum() / 2))
    level = URGENCIES[median]
    yield Ground(level, f"conditions_{level}", leaders[median])
    if level != EMERGENCY and shares[0] >= _NOT_RULED_OUT:
        yield Ground(SAME_DAY, "not_ruled_out", leaders[0])
    if level == SELF_CARE and (shares[:2].sum() >= _TOO_OPEN or situation.mostly_unsure):
        yield Ground(ROUTINE, "too_open", leaders[1])


def _circumstances(situation: Situation) -> list[str]:
    told, signs = situation.told, situation.screening.signs
    intensity = told.choices.get(INTENSITY)
    found = [choice for choice in (told.duration, intensity) if choice and choice in _ODDS]
    if not intensity and "mild" in signs and "severe" not in signs:
        found.append("mild")
    if set(told.flags.values()) == {False}:
        found.append("flags denied")
    return found
