"""One person's interview. All that it knows is in its transcript."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

from askdx.agents.contract import Agent
from askdx.consult import agenda
from askdx.consult.assessment import Assessment, RankedCondition
from askdx.consult.case import Case
from askdx.consult.conclusion import conclude, explained
from askdx.consult.entries import CARER, SINGLE_CHOICES
from askdx.consult.history import History, history_of
from askdx.consult.opening import understand
from askdx.consult.questions import Question, Statement
from askdx.consult.replies import read_reply
from askdx.consult.setting import setting_of
from askdx.domain.catalog import ROUTINE
from askdx.domain.transcript import Entry, Goal, Reply, Source, Transcript, Verdict, one_by_one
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
        carer: bool | None = None,
        mode: str | None = None,
        budget: float | None = None,
        max_questions: int | None = None,
        screen: bool = True,
        language: str = "en",
    ) -> None:
        """Where `findings` and the complaint speak of the same thing, `findings` is believed."""
        blank, goal = Transcript(age, sex), Goal(mode, budget, max_questions)
        if not isinstance(findings, Mapping | None):
            raise InputError("findings must map each finding's id to its answer.")
        given = deepcopy(dict(findings or {})) | ({} if carer is None else {CARER: carer})
        entries = [Entry(id, reply, Source.OPENING) for id, reply in given.items()]
        if complaint is not None:
            read = understand(agent, complaint, age=age, language=language)
            entries = [*read.entries(besides=given), *entries]
        transcript = replace(blank, entries=tuple(entries))
        self._move_to(Case.of(setting_of(agent, language), transcript, goal, screen))

    @classmethod
    def resume(
        cls,
        agent: Agent[Any],
        transcript: Transcript,
        *,
        mode: str | None = None,
        budget: float | None = None,
        max_questions: int | None = None,
        screen: bool = True,
        language: str = "en",
    ) -> Self:
        """The interview that gave this transcript. Every entry is checked."""
        interview, goal = cls.__new__(cls), Goal(mode, budget, max_questions)
        interview._move_to(Case.of(setting_of(agent, language), transcript, goal, screen))
        return interview

    @classmethod
    def resume_all(
        cls, agent: Agent[Any], transcripts: Sequence[Transcript], **options: Any
    ) -> list[Self]:
        return [cls.resume(agent, transcript, **options) for transcript in transcripts]

    @property
    def transcript(self) -> Transcript:
        return self._case.transcript

    @property
    def by_carer(self) -> bool:
        """Whether questions are worded for someone who answers for the patient."""
        return self._case.by_carer

    @property
    def is_finished(self) -> bool:
        """Whether the patient's part is over. A clinician's verdict does not reopen it."""
        return self.next_question() is None or agenda.next_question(self._case.as_given) is None

    def next_question(self) -> Question | None:
        """The same question until it is answered; None when the interview is over."""
        if not self._next:
            self._next = [agenda.next_question(self._case)]
        return self._next[0]

    def answer(self, id: str, reply: Reply) -> None:
        """Answer the question, tell something unasked, or correct an earlier answer."""
        question = self.next_question()
        source = question.source if question and question.id == id else Source.VOLUNTEERED
        self._move_to(self._case.after(Entry(id, deepcopy(reply), source)))

    def reply(self, text: str) -> tuple[Entry, ...]:
        """Answer in free text, such as "nope" or "only on the left, and I feel sick".

        Returns the entries that it added. Text that says nothing raises an InputError.
        """
        entries = read_reply(self._case, self.next_question(), text)
        self._replay(replace(self.transcript, entries=(*self.transcript.entries, *entries)))
        return entries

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
        self._review(self._case.setting.condition_id(condition), confirmed=False)

    def confirm(self, condition: str) -> None:
        """A clinician confirms a diagnosis. One that the model lacks is recorded as it is given."""
        named = Verdict(condition, confirmed=True).condition
        self._review(self._case.setting.condition_id(named, listed=False), confirmed=True)

    def assessment(self, *, reasons: bool = True, verdicts: bool = True) -> Assessment:
        """What the answers so far come to. It can be asked for at any point.

        `reasons` are the answers for and against each leading condition. Without `verdicts` the
        conditions are as the model ranked them; the advice is the same either way.
        """
        return conclude(self._case if verdicts else self._case.as_given, reasons)

    def explain(self, condition: str) -> RankedCondition:
        """Any condition, with the answers for and against it."""
        case = self._case
        index = case.setting.catalog.condition_index(case.setting.condition_id(condition))
        return explained(case, index, float(case.belief[index] * case.state.possible[0, index]))

    def statements(self) -> tuple[Statement, ...]:
        """All that was affirmed, denied or left open, in words and as last corrected."""
        case = self._case
        phrasebook, catalog = case.setting.phrasebook, case.setting.catalog
        entries = one_by_one(self.transcript.entries, catalog.finding_indices)
        said: list[Statement] = []
        for id in dict.fromkeys(entry.id for entry in entries):
            if id in catalog.finding_indices and id not in SINGLE_CHOICES:
                span = catalog.slots.span(catalog.finding_index(id))
                said += phrasebook.on_finding(id, case.state.answers[0, span])
        for entry in case.told.entries():
            said += phrasebook.statements(entry)
        return tuple(said)

    def history(self) -> History:
        """The statements as a clinician would set them out."""
        return history_of(self._case.as_given, self.statements())

    def expected_findings(self) -> list[str]:
        """The ids of the yes/no findings that are still open, the likeliest yes first."""
        case = self._case
        found = case.setting.evidence.expected(case.state, case.belief)
        return [case.setting.catalog.findings[index].id for index in found]

    def flags_to_ask(self) -> list[str]:
        """The ids of the red flags that fit and are not yet asked, the most pressing first."""
        screening = self._case.screening
        due = dict.fromkeys(screening.pressing + screening.due)
        return [rule.id for rule in due if rule.level != ROUTINE]

    def _replay(self, transcript: Transcript) -> None:
        case = self._case
        self._move_to(Case.of(case.setting, transcript, case.goal, case.screens))

    def _move_to(self, case: Case) -> None:
        self._case = case
        self._next = []

    def _review(self, condition: str, confirmed: bool) -> None:
        transcript = self.transcript
        verdict = Verdict(condition, confirmed, after=len(transcript.entries))
        self._replay(replace(transcript, verdicts=(*transcript.verdicts, verdict)))
