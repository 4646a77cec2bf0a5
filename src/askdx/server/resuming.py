"""From a request's answers to an interview, or to the field that is at fault."""

from asyncio import Future, get_running_loop
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from askdx.consult.entries import Told, is_own
from askdx.consult.interview import Interview
from askdx.domain.transcript import Transcript, encode
from askdx.errors import AskdxError
from askdx.model import Model
from askdx.server.contradictions import contradiction
from askdx.server.refusals import FieldError, blaming

_ENOUGH = 48  # a larger batch saves little more, and keeps its first members waiting


class Terms(NamedTuple):
    """How an interview is to be held. Those on the same terms can be resumed together."""

    model: Model
    language: str
    mode: str | None = None
    budget: float | None = None
    max_questions: int | None = None
    screen: bool = True

    def resume(self, transcripts: Sequence[Transcript]) -> list[Interview]:
        options = self._asdict()
        return Interview.resume_all(options.pop("model").agent, transcripts, **options)


@dataclass
class Submission:
    terms: Terms
    transcript: Transcript
    field_of: Callable[[int], str]  # where in the request an entry came from
    corrects: bool = True  # whether a volunteered entry may overrule an earlier one

    def interview(self) -> Interview:
        try:
            (interview,) = self.terms.resume([self.transcript])
        except AskdxError:
            self._find_fault()
            raise
        self.check_consistency()
        return interview

    def check_consistency(self) -> None:
        if clash := contradiction(self.terms.model.catalog, self.transcript.entries, self.corrects):
            earlier, later = map(self.field_of, clash)
            id = self.transcript.entries[clash[1]].id
            raise FieldError(later, f"This answer on {id!r} contradicts {earlier}.")

    def _find_fault(self) -> None:
        """Try each part of a refused transcript on its own."""
        catalog = self.terms.model.catalog
        for index, entry in enumerate(self.transcript.entries):
            with blaming(self.field_of(index)):
                if is_own(entry.id, catalog.finding_indices):
                    Told().add(entry)
                else:
                    encode(catalog.finding(entry.id), entry.reply)
        for index, verdict in enumerate(self.transcript.verdicts):
            with blaming(f"verdicts[{index}].condition"):
                catalog.condition_index(verdict.condition)
        with blaming("verdicts"):
            self.terms.resume([self.transcript])


class Queue:
    """Resumes together the interviews whose requests arrived together. No timer is involved.

    One person's arrays are so small that NumPy spends its time on calls, not on numbers. So the
    busier the server is, the less each request costs.
    """

    def __init__(self) -> None:
        self._waiting: dict[Terms, list[tuple[Transcript, Future[Interview | None]]]] = {}

    async def interview(self, submission: Submission) -> Interview:
        loop, terms = get_running_loop(), submission.terms
        if terms not in self._waiting:
            self._waiting[terms] = []
            loop.call_soon(self._gather, terms)
        resumed: Future[Interview | None] = loop.create_future()
        self._waiting[terms].append((submission.transcript, resumed))
        if (interview := await resumed) is None:
            return submission.interview()
        submission.check_consistency()
        return interview

    def _gather(self, terms: Terms, seen: int = 0) -> None:
        """Let the event loop turn for as long as each turn brings more."""
        if seen < (count := len(self._waiting[terms])) < _ENOUGH:
            get_running_loop().call_soon(self._gather, terms, count)
        else:
            self._resume(terms)

    def _resume(self, terms: Terms) -> None:
        transcripts, futures = zip(*self._waiting.pop(terms), strict=True)
        interviews: Sequence[Interview | None]
        try:
            interviews = terms.resume(transcripts)
        except Exception:  # each tries again alone, so that the error reaches whoever caused it
            interviews = [None] * len(futures)
        for future, interview in zip(futures, interviews, strict=True):
            if not future.cancelled():
                future.set_result(interview)
