"""From what an interview has found to an assessment in words."""

from dataclasses import replace

import numpy as np

from askdx.consult.assessment import Assessment, RankedCondition
from askdx.consult.red_flags import EMERGENCY, ROUTINE
from askdx.consult.situation import Situation
from askdx.consult.urgency import grounds
from askdx.domain.arrays import Floats

_LEADING = 5  # how many conditions are explained, and shown at most
_WORTH_SHOWING = 0.01
_ON_THE_LIST = 0.01  # the least share of a differential
_MOST_REASONS = 6


def conclude(situation: Situation, reasons: bool) -> Assessment:
    practice, out_of_scope = situation.practice, situation.out_of_scope
    phrasebook = practice.phrasebook
    messages = phrasebook.messages
    conditions = _ranked(situation, situation.belief, reasons, above=-1)
    shares = practice.agent.differential(situation.state)[0]
    settled = not (out_of_scope or situation.stopped_early) or situation.confirmed
    likely = [c for c in conditions[:_LEADING] if settled and c.probability >= _WORTH_SHOWING]

    found = grounds(situation)
    urgency = found[0].urgency if found else None
    flags = [phrasebook.red_flag(f.id) for f in situation.screening.raised if f.urgency != ROUTINE]
    level = messages["levels"][urgency or "unknown"]
    # First aid for one emergency can be wrong for another, so only the gravest one's is given.
    actions = [flag.action for flag in flags if flag.urgency == urgency]
    actions = actions[:1] if urgency == EMERGENCY else actions

    suggests = out_of_scope and practice.is_acute and urgency != EMERGENCY
    notes = [messages["out_of_scope"]] * out_of_scope + [messages["try_general"]] * suggests
    return Assessment(
        conditions=conditions,
        likely=tuple(likely),
        differential=_ranked(situation, shares, reasons, above=_ON_THE_LIST),
        urgency=urgency,
        headline=level["headline"],
        advice=" ".join(filter(None, [level["advice"], *actions])),
        grounds=tuple(dict.fromkeys(phrasebook.ground(key, about) for _, key, about in found)),
        red_flags=tuple(flags),
        out_of_scope=out_of_scope,
        scope_note=" ".join(notes),
        suggested_model="general" if out_of_scope and practice.is_acute else None,
        disclaimer=messages["disclaimer"],
    )


def explained(situation: Situation, index: int, probability: float) -> RankedCondition:
    """A condition with the answers for and against it."""
    answers, practice = situation.state.answers[0], situation.practice
    supporting, opposing = (
        practice.phrasebook.on_slots(slots, answers)[:_MOST_REASONS]
        for slots in practice.evidence.reasons(answers, index)
    )
    return replace(_plain(situation, index, probability), supporting=supporting, opposing=opposing)


def _plain(situation: Situation, index: int, probability: float) -> RankedCondition:
    condition = situation.state.catalog.conditions[index]
    name = situation.practice.phrasebook.condition_names[index]
    return RankedCondition(condition.id, name, probability, condition.urgency, condition.icd10)


def _ranked(
    situation: Situation, shares: Floats, reasons: bool, above: float
) -> tuple[RankedCondition, ...]:
    values = np.where(situation.state.possible[0], shares, 0).astype(np.float64).tolist()
    return tuple(
        (explained if reasons and rank < _LEADING else _plain)(situation, index, values[index])
        for rank, index in enumerate(np.argsort(-shares, kind="stable").tolist())
        if values[index] > above
    )
