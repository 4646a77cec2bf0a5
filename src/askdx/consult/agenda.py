"""What to ask next: the red flags that fit, the agent's questions, then what safety still needs."""

from collections.abc import Sequence

import numpy as np

from askdx.consult.case import Case
from askdx.consult.entries import INTENSITY, flags_id
from askdx.consult.questions import Question
from askdx.domain.arrays import STOP, YES
from askdx.domain.catalog import EMERGENCY, ROUTINE, SELF_CARE, URGENCIES, Kind
from askdx.domain.transcript import DURATION, TOGETHER, Source
from askdx.triage import Rule, highest

MOST_FLAGS = 8  # on one screen

_ANSWERS = (Source.ASKED, Source.SCREENING)
_SCREENING_QUESTIONS = 4  # about how many there are, for the estimate of progress
_MOST_IN_VAIN = 12  # of the agent's questions, while the answers fit nothing that it knows


def next_question(case: Case) -> Question | None:
    goal = case.goal
    asked = sum(entry.source in _ANSWERS for entry in case.transcript.entries)
    room = np.inf if goal.max_questions is None else goal.max_questions - asked
    question = _screened(case, room) if case.screens else _from_agent(case)
    if question is None:
        return None
    limit = case.setting.agent.limit(goal)
    expected = min(limit, limit / 2 if goal.budget is None else goal.budget)
    expected += _SCREENING_QUESTIONS * case.screens
    return question.but(number=asked + 1, progress=asked / max(expected, asked + 2))


def _screened(case: Case, room: float) -> Question | None:
    screening = case.screening
    if screening.ends_interview or room <= 0 or case.is_request:
        return None
    if screening.pressing:
        return _about_flags(case, screening.pressing)
    # Under a hard limit the last questions are kept for safety.
    emergencies = sum(rule.level == EMERGENCY for rule in screening.due)
    if room <= _screens(emergencies) + _screens(len(screening.due) - emergencies):
        return _closing(case)
    if DURATION in case.setting.catalog.finding_indices and DURATION not in case.told.choices:
        return _own(case, DURATION)
    in_vain = case.state.asked[0] >= _MOST_IN_VAIN and case.out_of_scope
    return (None if in_vain else _from_agent(case)) or _closing(case)


def _from_agent(case: Case) -> Question | None:
    setting, state = case.setting, case.state
    agent, catalog, phrasebook = setting.agent, setting.catalog, setting.phrasebook
    findings = (
        agent.screen(state, case.goal) if case.screens else agent.decide(state, case.goal).tolist()
    )
    if findings in ([], [STOP]):
        return None
    ids = [catalog.findings[finding].id for finding in findings]
    question = phrasebook.question(TOGETHER + "+".join(ids) if ids[1:] else ids[0], case.by_carer)
    if ids[1:] or question.kind is Kind.BINARY:
        kept = agent.belief_when_chosen(state)
        belief = case.belief if kept is None else kept[0]
        return phrasebook.aimed(question, setting.evidence.points_to(findings, belief))
    told = state.answers[0, catalog.slots.span(findings[0])]
    selected = tuple(question.options[at].id for at in np.flatnonzero(told == YES))
    # A site of the other sex stays if the person has named it.
    hidden = setting.other_sex_sites(case.transcript.sex) - {*selected} if case.screens else ()
    options = tuple(option for option in question.options if option.id not in hidden)
    why = question.why or phrasebook.messages["why"]["detail"]
    return question.but(why=why, selected=selected, options=options, source=Source.ASKED)


def _closing(case: Case) -> Question | None:
    """Beyond the emergencies, only what could still raise the urgency is asked."""
    level = highest(case.grounds(finished=True)) or SELF_CARE
    higher = URGENCIES[: max(URGENCIES.index(level), 1)]
    if due := [rule for rule in case.screening.due if rule.level in higher]:
        return _about_flags(case, sorted(due, key=lambda rule: URGENCIES.index(rule.level)))
    wanted = {DURATION: level == SELF_CARE, INTENSITY: level in (ROUTINE, SELF_CARE)}
    id = next((id for id in wanted if wanted[id] and id not in case.told.choices), None)
    return None if id is None else _own(case, id)


def _about_flags(case: Case, due: Sequence[Rule]) -> Question:
    """The first of as few screens as possible, of even length."""
    count = -(-len(due) // _screens(len(due)))
    return _own(case, flags_id(*(rule.id for rule in due[:count])))


def _own(case: Case, id: str) -> Question:
    return case.setting.phrasebook.question(id, case.by_carer)


def _screens(flags: int) -> int:
    return -(-flags // MOST_FLAGS)
