"""From an interview to the file that a clinician is handed."""

import hashlib
import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from askdx.consult.assessment import RankedCondition, RedFlag
from askdx.consult.interview import Interview
from askdx.consult.questions import Statement
from askdx.domain.handover import Handover
from askdx.domain.transcript import Transcript


@dataclass(frozen=True)
class Summary:
    urgency: str | None
    advice: str
    grounds: tuple[str, ...]
    red_flags: tuple[RedFlag, ...]
    out_of_scope: bool
    positives: list[Statement]
    denials: list[Statement]
    unknowns: list[Statement]
    # Empty when the answers fit nothing, or when an emergency cut the interview short.
    differential: tuple[RankedCondition, ...]
    chances: dict[str, float]  # the probability of each of those, whose own figure is a share


@dataclass(frozen=True)
class HandoverFile:
    """`Handover.to_json`, for the API's description."""

    format: str
    version: int
    id: str
    created: datetime
    model: str
    transcript: Transcript
    language: str
    complaint: str
    summary: Summary


def hand_over(
    talk: Interview, model: str, language: str, complaint: str, id: str | None = None
) -> Handover:
    result, statements = talk.assessment(), talk.statements()
    differential = result.differential if result.likely else ()
    chances = {condition.id: condition.probability for condition in result.conditions}
    summary = Summary(
        urgency=result.urgency,
        advice=result.advice,
        grounds=result.grounds,
        red_flags=result.red_flags,
        out_of_scope=result.out_of_scope,
        positives=[each for each in statements if each.present],
        denials=[each for each in statements if each.present is False],
        unknowns=[each for each in statements if each.present is None],
        differential=differential,
        chances={condition.id: chances[condition.id] for condition in differential},
    )
    created = datetime.now(UTC).isoformat(timespec="milliseconds")
    id = id or _fingerprint(talk.transcript, complaint)
    return Handover(id, created, model, talk.transcript, language, complaint, asdict(summary))


def _fingerprint(transcript: Transcript, complaint: str) -> str:
    """Of the patient's part alone, so that a changed verdict does not make a new patient."""
    answers = [(entry.id, entry.reply) for entry in transcript.entries]
    told = json.dumps([transcript.age, transcript.sex, complaint, answers], sort_keys=True)
    return hashlib.sha256(told.encode()).hexdigest()[:32]
