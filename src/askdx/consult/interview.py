"""One person's interview. All that it knows is in its transcript."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

from askdx.agents.contract import Agent
from askdx.agents.replay import advance
from askdx.consult import agenda
from askdx.consult.assessment import Assessment, RankedCondition
from askdx.consult.cohort import Practice
from askdx.consult.conclusion import conclude, explained
from askdx.consult.entries import is_own, opening_entries
from askdx.consult.questions import Question, Statement
from askdx.consult.red_flags import WARNINGS
from askdx.consult.situation import Situation, practice_of, situations
from askdx.domain.transcript import Entry, Goal, Reply, Source, Transcript, Verdict
from askdx.errors import InputError


class Interview:
    _next: list[Question | None]  # empty until it is worked out

    def __init__(
        self,
        agent: Agent[Any],
        *,
        age: float | None = None,
        sex: str | None = None,
        findings: Mapping[str, Reply] | None = None,
        complaint: str | None = None,
        mode: str | None = None,
        budget: float | None = None,
        max_questions: int | None = None,
        screen: bool = True,
        language: str = "en",
    ) -> None:
        """Where `findings` and the complaint speak of the same thing, `findings` is believed."""
        blank = Transcript(age, sex)
        if not isinstance(findings, Mapping | None):
            raise InputError("findings must map each finding's id to its answer.")
        said: dict[str, Reply] = {}
        if complaint is not None:
            read = opening_entries(agent.catalog, complaint, age=age, language=language)
            said = {entry.id: entry.reply for entry in read}
        said |= deepcopy(dict(findings or {}))
        entries = tuple(Entry(id, reply, Source.OPENING) for id, reply in said.items())
        goal = Goal(mode, budget, max_questions)
        transcript = replace(blank, entries=entries)
        self._move_to(*situations(practice_of(agent, language), [transcript], goal, screen))

    @classmethod
    def resume(cls, agent: Agent[Any], transcript: Transcript, **options: Any) -> Self:
        """The interview that gave this transcript. It takes the options of `resume_all`."""
        return cls.resume_all(agent, [transcript], **options)[0]

    @classmethod
    def resume_all(
        cls,
        agent: Agent[Any],
        transcripts: Sequence[Transcript],
        *,
        mode: str | None = None,
        budget: float | None = None,
        max_questions: int | None = None,
        screen: bool = True,
        language: str = "en",
    ) -> list[Self]:
        """Several interviews, much faster than one by one. Every entry is checked."""
        practice, goal = practice_of(agent, language), Goal(mode, budget, max_questions)
        interviews = []
        for situation in situations(practice, transcripts, goal, screen):
            interviews.append(cls.__new__(cls))
            interviews[-1]._move_to(situation)
        return interviews

    @property
    def transcript(self) -> Transcript:
        return self._now.transcript

    def next_question(self) -> Question | None:
        """The same question until it is answered; None when the interview is over."""
        if not self._next:
            self._next = [agenda.next_question(self._now, self._goal)]
        return self._next[0]

    def answer(self, id: str, reply: Reply) -> None:
        """Answer the question, tell something unasked, or correct an earlier answer."""
        question = self.next_question()
        source = question.source if question and question.id == id else Source.VOLUNTEERED
        entry = Entry(id, deepcopy(reply), source)
        now = self._now
        if self._is_own(id):
            now.told.add(entry)
        else:
            advance(self._agent, now.state, entry, self._goal)
        transcript = replace(now.transcript, entries=(*now.transcript.entries, entry))
        alone = replace(now.cohort, state=now.state)
        self._move_to(replace(now, cohort=alone, row=0, transcript=transcript))

    def back(self) -> bool:
        """Undo the last answer or verdict. False if only the opening is left."""
        transcript = self.transcript
        entries, verdicts = transcript.entries, transcript.verdicts
        if verdicts and verdicts[-1].after >= len(entries):
            self._replay(replace(transcript, verdicts=verdicts[:-1]))
        elif entries and entries[-1].source != Source.OPENING:
            self._replay(replace(transcript, entries=entries[:-1]))
        else:
            return False
        return True

    def rule_out(self, condition: str) -> None:
        """A clinician excludes a condition, given by its id or its name."""
        self._review(condition, confirmed=False)

    def confirm(self, condition: str) -> None:
        """A clinician confirms a condition. Red flags still count."""
        self._review(condition, confirmed=True)

    def assessment(self, *, reasons: bool = True) -> Assessment:
        """What the answers so far come to. It can be asked for at any point.

        Most of its cost is `reasons`: the answers for and against each leading condition.
        """
        return conclude(self._now, reasons)

    def explain(self, condition: str) -> RankedCondition:
        """Any condition, with the answers for and against it."""
        index = self._condition_index(condition)
        return explained(self._now, index, float(self._now.belief[index]))

    def statements(self) -> tuple[Statement, ...]:
        """All that was affirmed, denied or left open, in words and as last corrected."""
        phrasebook, catalog, told = self._practice.phrasebook, self._agent.catalog, self._now.told
        said: list[Statement] = []
        for id in dict.fromkeys(entry.id for entry in self.transcript.entries):
            if not self._is_own(id):
                span = catalog.slots.span(catalog.finding_index(id))
                said += phrasebook.on_finding(id, self._now.state.answers[0, span])
        for entry in told.entries():
            said += phrasebook.statements(entry)
        return tuple(said)

    def expected_findings(self) -> list[str]:
        """The ids of the yes/no findings that are still open, the likeliest yes first."""
        found = self._practice.evidence.expected(self._now.state, self._now.belief)
        return [self._agent.catalog.findings[index].id for index in found]

    def flags_to_ask(self) -> list[str]:
        """The ids of the red flags that fit and are not yet asked, the most pressing first."""
        due = self._now.screening.pressing()
        due += [flag for urgency in WARNINGS for flag in self._now.flags_due([urgency])]
        return [flag.id for flag in dict.fromkeys(due)]

    @property
    def _practice(self) -> Practice:
        return self._now.practice

    @property
    def _agent(self) -> Agent[Any]:
        return self._practice.agent

    @property
    def _goal(self) -> Goal:
        return self._now.cohort.goal

    def _replay(self, transcript: Transcript) -> None:
        self._move_to(*situations(self._practice, [transcript], self._goal, self._now.screen))

    def _move_to(self, situation: Situation) -> None:
        self._now = situation
        self._next = []

    def _is_own(self, id: str) -> bool:
        return is_own(id, self._agent.catalog.finding_indices)

    def _review(self, condition: str, confirmed: bool) -> None:
        transcript = self.transcript
        id = self._agent.catalog.conditions[self._condition_index(condition)].id
        verdict = Verdict(id, confirmed, after=len(transcript.entries))
        self._replay(replace(transcript, verdicts=(*transcript.verdicts, verdict)))

    def _condition_index(self, condition: str) -> int:
        catalog, names = self._agent.catalog, self._practice.phrasebook.condition_names
        if condition in names and condition not in catalog.condition_indices:
            return names.index(condition)
        return catalog.condition_index(condition)
