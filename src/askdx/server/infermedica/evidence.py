"""From the vendor's flat list of evidence to an interview."""

from dataclasses import replace

from askdx.consult.interview import Interview
from askdx.consult.questions import Question
from askdx.domain.catalog import Finding, Kind
from askdx.domain.transcript import Entry, Reply, Source, Transcript
from askdx.errors import unknown
from askdx.server.infermedica import wire
from askdx.server.infermedica.concepts import Concepts
from askdx.server.refusals import FieldError
from askdx.server.resuming import Submission, Terms

CHOICES: dict[wire.Choice, bool | None] = {"present": True, "absent": False, "unknown": None}
_SOURCES = {"suggest": Source.VOLUNTEERED, "predefined": Source.VOLUNTEERED}
# Without groups, a choice among more options than this is not worth a question for each.
_MOST_SINGLES = 4

Said = dict[str | None, bool | None]  # by option; None stands for a yes/no finding itself


def interview_of(concepts: Concepts, case: wire.Case) -> Interview:
    places, entries = _entries(concepts, case)
    transcript = Transcript(case.age.years(), case.sex, entries)
    terms = Terms(concepts.model, concepts.language)
    talk = Submission(
        terms, transcript, lambda at: f"evidence[{places[at]}]", corrects=False
    ).interview()
    if _rules_out(talk.next_question(), concepts):
        # Only a few such questions are allowed, and evidence does not say which ones were such.
        # Going through it turn by turn, the interview finds that out again.
        opening = tuple(entry for entry in entries if entry.source == Source.OPENING)
        (talk,) = terms.resume([replace(transcript, entries=opening)])
        for entry in entries[len(opening) :]:
            talk.answer(entry.id, entry.reply)
    return talk


def next_question(concepts: Concepts, case: wire.Case, talk: Interview) -> Question | None:
    """The interview's question, less the options that the evidence already has."""
    given = {item.id for item in case.evidence}
    singly = case.extras is not None and case.extras.disable_groups
    while (question := talk.next_question()) and question.options:
        left = [
            o for o in question.options if concepts.observation(question.id, o.id).id not in given
        ]
        if left and not (singly and question.source == Source.ASKED and len(left) > _MOST_SINGLES):
            return replace(question, options=tuple(left))
        talk.answer(question.id, None)
    return question


def _entries(concepts: Concepts, case: wire.Case) -> tuple[list[int], tuple[Entry, ...]]:
    """One entry a finding, the opening first, and where in the evidence each one began."""
    groups: dict[tuple[str, bool], tuple[int, Finding, Source, Said]] = {}
    earlier: dict[str, Said] = {}
    for index, item in enumerate(case.evidence):
        if (observation := concepts.observations.get(item.id)) is None:
            error = unknown("symptom or risk factor", item.id, concepts.observations)
            raise FieldError(f"evidence[{index}].id", error)
        finding, option, choice = observation.finding, observation.option, CHOICES[item.choice_id]
        said = earlier.setdefault(finding.id, {})
        if choice is not None and said.get(option) not in (None, choice):
            raise FieldError(f"evidence[{index}]", f"{item.id!r} is both present and absent.")
        if (
            choice
            and finding.kind is not Kind.MULTIPLE
            and not said.get(option)
            and any(said.values())
        ):
            raise FieldError(
                f"evidence[{index}]", f"{item.id!r} is a second pick in a pick-one group."
            )
        said[option] = said.get(option) if choice is None else choice

        source = _source(item, finding.id in concepts.model.catalog.finding_indices)
        key = finding.id, source == Source.OPENING
        groups.setdefault(key, (index, finding, source, {}))[-1][option] = said[option]

    ordered = sorted(groups.values(), key=lambda group: group[2] != Source.OPENING)
    unoffered = concepts.practice.other_sex_sites(case.sex)
    entries = tuple(
        Entry(
            finding.id,
            _reply(finding, said if source == Source.OPENING else earlier[finding.id], unoffered),
            source,
        )
        for _, finding, source, said in ordered
    )
    return [group[0] for group in ordered], entries


def _source(item: wire.Evidence, in_catalog: bool) -> Source:
    if item.initial or item.source == "initial":
        return Source.OPENING
    return _SOURCES.get(item.source or "", Source.ASKED if in_catalog else Source.SCREENING)


def _reply(finding: Finding, said: Said, unoffered: set[str]) -> Reply:
    if not finding.options:
        return said[None]
    in_part = {option: said[option] for option in finding.options if option in said}
    if finding.kind is Kind.MULTIPLE:
        rest = [option for option in finding.options if option not in said]
        if unoffered.issuperset(rest):  # the answer is whole, so they go the way of the unticked
            return in_part | dict.fromkeys(rest, None if None in said.values() else False)
        return in_part

    pick = next((option for option, chosen in in_part.items() if chosen), None)
    if pick is None and None not in said.values():
        if not said.keys() >= set(finding.options) - {finding.default}:
            return in_part
        pick = finding.default  # every item is absent
    return int(pick) if pick is not None and finding.kind is Kind.SCALE else pick


def _rules_out(question: Question | None, concepts: Concepts) -> bool:
    return (
        question is not None
        and question.source == Source.SCREENING
        and question.id in concepts.model.catalog.finding_indices
    )
