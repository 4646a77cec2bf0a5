"""From what an interview has found to an assessment in words."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import islice

import numpy as np

from askdx import builtin
from askdx.consult.assessment import Assessment, FiredRule, RankedCondition, RedFlag, Review
from askdx.consult.case import Case
from askdx.consult.entries import flags_id
from askdx.domain.arrays import Floats
from askdx.domain.catalog import EMERGENCY, ROUTINE, SELF_CARE, URGENCIES
from askdx.domain.transcript import DURATION, one_by_one
from askdx.simulation.metrics import LISTED
from askdx.triage import Ground, Rule, highest
from askdx.triage.policy import OTHER_LANGUAGE

_LEADING = 5  # how many conditions are explained, and shown at most
_WORTH_SHOWING = 0.02
_MOST_REASONS = 6


def conclude(case: Case, reasons: bool) -> Assessment:
    setting, out_of_scope = case.setting, case.out_of_scope
    messages, review = setting.phrasebook.messages, _review(case)
    found = sorted(case.grounds(), key=lambda ground: URGENCIES.index(ground.level))
    urgency = highest(found)
    if urgency == ROUTINE and not setting.knows_urgency:
        urgency = None  # it would reassure, with no knowledge of the conditions
    decisive = [ground for ground in found if ground.level == urgency]

    raised = [g.rule for g in decisive if g.rule and g.rule.is_flag and not g.overruled]
    # First aid for one emergency can be wrong for another, so only the gravest one's is given.
    aided = (
        [rule for rule in raised if not rule.crisis][:1] or raised[:1]
        if urgency == EMERGENCY
        else raised
    )
    first_aid = tuple(step for rule in aided for step in setting.phrasebook.rule(rule.id).first_aid)
    ambulance = urgency == EMERGENCY and any(rule.ambulance for rule in raised)
    screening = case.screening
    in_crisis = any(r.crisis for r in screening.raised + screening.overruled + screening.doubted)
    crisis = messages["crisis"] * in_crisis
    if case.is_request:
        kind = "request"
    elif urgency == EMERGENCY and (ambulance or (raised and all(rule.crisis for rule in raised))):
        kind = "ambulance" if ambulance else "crisis"
    else:
        kind = urgency or "unknown"
    instruction = " ".join(_instruction(case, kind, decisive))

    conditions, differential = _lists(case, review, reasons)
    confirmed = review is not None and review.confirmed in setting.catalog.condition_indices
    settled = confirmed or not (out_of_scope or case.stopped_early)
    likely = [
        condition
        for rank, condition in enumerate(conditions[:_LEADING] if settled else ())
        if not rank
        or (condition.probability >= _WORTH_SHOWING and (condition.supporting or not reasons))
    ]
    lacks_findings = out_of_scope and bool(case.unknown_symptoms)
    notes = [messages["out_of_scope"]] * (out_of_scope and not case.is_request)
    notes += [messages["try_general"]] * (lacks_findings and urgency != EMERGENCY)
    return Assessment(
        conditions=conditions,
        likely=tuple(likely),
        differential=differential,
        urgency=urgency,
        headline=messages["levels"][kind]["headline"],
        advice=" ".join(filter(None, [instruction, *first_aid, crisis])),
        instruction=instruction,
        first_aid=first_aid,
        ambulance=ambulance,
        crisis=crisis,
        grounds=()
        if case.is_request
        else tuple(dict.fromkeys(_in_words(case, g) for g in decisive)),
        red_flags=tuple(
            _red_flag(case, g.rule)
            for g in found
            if g.rule in screening.raised and g.rule and g.level != ROUTINE
        ),
        rules=tuple(
            FiredRule(g.rule.id, setting.phrasebook.rule(g.rule.id).name, g.level, g.rule.source)
            for g in found
            if g.rule
        ),
        out_of_scope=out_of_scope,
        scope_note=" ".join(notes),
        suggested_model=builtin.DEFAULT_MODEL if lacks_findings else None,
        disclaimer=messages["disclaimer"],
        review=review,
        fingerprint=setting.fingerprint,
        issued=datetime.now(UTC).isoformat(timespec="seconds"),
    )


def explained(case: Case, index: int, probability: float) -> RankedCondition:
    """A condition with what it is, and the answers for and against it."""
    answers, setting = case.state.answers[0], case.setting
    phrasebook, condition = setting.phrasebook, setting.catalog.conditions[index]
    supporting, opposing = (
        tuple(islice(phrasebook.on_slots(slots, answers), _MOST_REASONS))
        for slots in setting.evidence.reasons(answers, index)
    )
    term = phrasebook.words.condition(condition.id)
    return replace(
        _plain(case, index, probability),
        supporting=supporting,
        opposing=opposing,
        about=term.about,
        clinician=phrasebook.messages["clinicians"].get(condition.clinician, ""),
        home_care=term.home_care,
        lasts=term.lasts,
        seek_care=term.seek_care,
    )


def _instruction(case: Case, kind: str, decisive: list[Ground]) -> Iterator[str]:
    setting = case.setting
    level = setting.phrasebook.messages["levels"][kind]
    leader = next((g.condition for g in decisive if g.condition is not None), None)
    term = setting.phrasebook.words.condition(setting.catalog.conditions[leader or 0].id)
    if kind == SELF_CARE and leader is not None and term.home_care:
        yield from (term.home_care, term.lasts, term.seek_care, level["watch"])
    else:
        yield level["advice"]
    if OTHER_LANGUAGE in case.signs.present:
        yield from setting.phrasebook.other_language(OTHER_LANGUAGE)


def _in_words(case: Case, ground: Ground) -> str:
    phrasebook = case.setting.phrasebook
    sentences = phrasebook.messages["grounds"]
    if ground.rule is None:
        name = phrasebook.condition_names[ground.condition or 0]
        return str(sentences[f"conditions_{ground.level}"].format(condition=name))
    words = phrasebook.rule(ground.rule.id)
    if ground.overruled:
        return str(sentences["implied"].format(flag=words.name))
    return f"{words.name}. {words.reason}" if ground.rule.is_flag else words.reason


def _red_flag(case: Case, rule: Rule) -> RedFlag:
    setting, signs = case.setting, case.signs
    policy, words = setting.policy, setting.phrasebook.rule(rule.id)
    causes = {
        name
        for facts in (signs.stated, signs.present)
        for name in policy.causes(rule, policy.apply(facts, signs.age).facts)
    }
    quoted = [
        entry.words or setting.phrasebook.statements(entry)[0].text
        for entry in one_by_one(case.transcript.entries, setting.catalog.finding_indices)
        if (entry.id == flags_id(rule.id) and entry.words)
        or (entry.id != DURATION and not causes.isdisjoint(setting.facts_of(entry)))
    ]
    action = " ".join([*words.first_aid, *[setting.phrasebook.messages["crisis"]] * rule.crisis])
    return RedFlag(
        rule.id, rule.level, words.name, words.reason, action, tuple(dict.fromkeys(quoted))
    )


def _review(case: Case) -> Review | None:
    transcript = case.transcript
    if not transcript.verdicts:
        return None
    last_word = {verdict.condition: verdict.confirmed for verdict in transcript.verdicts}
    return Review(transcript.diagnosis, tuple(id for id in last_word if not last_word[id]))


def _lists(
    case: Case, review: Review | None, reasons: bool
) -> tuple[tuple[RankedCondition, ...], tuple[RankedCondition, ...]]:
    """All conditions, and the differential. Confirming one keeps the rest of both in order."""
    agent, indices = case.setting.agent, case.setting.catalog.condition_indices
    belief = order = case.belief
    if review is None or review.confirmed not in indices:
        shares = listed = agent.differential(case.state)[0] * case.state.possible[0]
    else:
        order, shares = (
            case.as_given.belief.copy(),
            agent.differential(case.as_given.state)[0].copy(),
        )
        out = [indices[id] for id in review.ruled_out]
        order[out] = shares[out] = 0
        listed = shares.copy()
        confirmed = indices[str(review.confirmed)]
        order[confirmed] = listed[confirmed] = np.inf
    reasoned = cache(lambda index: explained(case, index, 0))  # most leaders are on both lists

    def ranked(values: Floats, order: Floats, above: float) -> tuple[RankedCondition, ...]:
        places = np.argsort(-order, kind="stable")[: np.count_nonzero(order > above)].tolist()
        figures = values.astype(np.float64).tolist()
        return tuple(
            replace(reasoned(index), probability=figures[index])
            if reasons and rank < _LEADING
            else _plain(case, index, figures[index])
            for rank, index in enumerate(places)
        )

    return ranked(belief * case.state.possible[0], order, -1), ranked(shares, listed, float(LISTED))


def _plain(case: Case, index: int, probability: float) -> RankedCondition:
    condition = case.setting.catalog.conditions[index]
    name = case.setting.phrasebook.condition_names[index]
    return RankedCondition(condition.id, name, probability, condition.urgency, condition.icd10)
