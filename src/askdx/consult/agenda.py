"""What to ask next: the red flags that fit, the agent's questions, then what safety still needs."""

from collections.abc import Sequence

import numpy as np

from askdx.consult.entries import DURATION, INTENSITY, flags_id
from askdx.consult.questions import Question
from askdx.consult.red_flags import EMERGENCY, ROUTINE, SAME_DAY, SELF_CARE, WARNINGS, Flag
from askdx.consult.screening import first_group, question_count
from askdx.consult.situation import Situation
from askdx.consult.urgency import is_swayable, settled_level
from askdx.domain.arrays import STOP, YES
from askdx.domain.catalog import Kind
from askdx.domain.transcript import Goal, Source

_ANSWERS = (Source.ASKED, Source.SCREENING)
_MOST_RULE_OUTS = 2
_SCREENING_QUESTIONS = 4  # about how many there are, for the estimate of progress


def next_question(situation: Situation, goal: Goal) -> Question | None:
    asked = sum(entry.source in _ANSWERS for entry in situation.transcript.entries)
    if not situation.screen:
        question = _from_agent(situation)
    else:
        room = None if goal.max_questions is None else goal.max_questions - asked
        question = _screened(situation, room)
    if question is None:
        return None
    if situation.screen and question.kind is Kind.MULTIPLE:
        question = _without_other_sex_sites(situation, question)
    limit = situation.practice.agent.limit(goal)
    expected = min(limit, limit / 2 if goal.budget is None else goal.budget)
    expected += _SCREENING_QUESTIONS * situation.screen
    return question.but(number=asked + 1, progress=asked / max(expected, asked + 2))


def _without_other_sex_sites(situation: Situation, question: Question) -> Question:
    """One that the person has named stays."""
    hidden = situation.practice.other_sex_sites(situation.transcript.sex) - {*question.selected}
    return question.but(options=tuple(o for o in question.options if o.id not in hidden))


def _screened(situation: Situation, room: int | None) -> Question | None:
    screening = situation.screening
    if screening.ends_interview or (room is not None and room <= 0):
        return None
    if due := screening.pressing():
        return _about_flags(situation, due)
    # Under a hard limit the last questions are kept for safety.
    if room is not None and room <= sum(question_count(situation.flags_due([u])) for u in WARNINGS):
        return _closing(situation)
    question = None if situation.hopeless else _from_agent(situation)
    return question or _closing(situation) or _to_rule_out(situation)


def _from_agent(situation: Situation) -> Question | None:
    practice = situation.practice
    finding, condition = situation.cohort.choices[situation.row]
    if finding == STOP:
        return None
    question = _about_finding(situation, finding)
    if question.kind is Kind.BINARY:
        return practice.phrasebook.aimed(question, "condition", condition)
    told = situation.state.answers[0, situation.state.catalog.slots.span(finding)]
    selected = tuple(question.options[at].id for at in np.flatnonzero(told == YES))
    return question.but(why=practice.phrasebook.messages["why"]["detail"], selected=selected)


def _closing(situation: Situation) -> Question | None:
    """Beyond the emergencies, only what could still change the urgency is asked."""
    if due := situation.flags_due([EMERGENCY]):
        return _about_flags(situation, due)
    level = settled_level(situation)
    swayable = is_swayable(situation)
    flagged = any(flag.urgency == SAME_DAY for flag in situation.screening.confirmed)
    if level == EMERGENCY or flagged or (level == SAME_DAY and not swayable):
        return None
    if due := situation.flags_due([SAME_DAY, ROUTINE] if level == SELF_CARE else [SAME_DAY]):
        return _about_flags(situation, due)
    wanted = [DURATION] if swayable or level == SELF_CARE else []
    if "rated" not in situation.screening.signs:  # one of the agent's scales has told it already
        wanted.append(INTENSITY)
    id = next((id for id in wanted if id not in situation.told.choices), None)
    return None if id is None else situation.practice.phrasebook.question(id)


def _to_rule_out(situation: Situation) -> Question | None:
    practice, findings = situation.practice, situation.state.catalog.finding_indices
    entries = situation.transcript.entries
    done = sum(entry.source == Source.SCREENING and entry.id in findings for entry in entries)
    if done >= _MOST_RULE_OUTS or situation.out_of_scope or settled_level(situation) == EMERGENCY:
        return None
    for condition in practice.dangers.plausible(situation.belief):
        finding = practice.evidence.rule_out(situation.state, situation.belief, condition)
        if finding is not None:
            question = _about_finding(situation, finding).but(source=Source.SCREENING)
            return practice.phrasebook.aimed(question, "rule_out", condition)
    return None


def _about_flags(situation: Situation, due: Sequence[Flag]) -> Question:
    return situation.practice.phrasebook.question(flags_id(flag.id for flag in first_group(due)))


def _about_finding(situation: Situation, finding: int) -> Question:
    return situation.practice.phrasebook.question(
        situation.practice.agent.catalog.findings[finding].id
    )
