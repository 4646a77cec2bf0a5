"""askdx's own API, under /v1."""

from typing import Any

from fastapi import FastAPI
from starlette.responses import JSONResponse

from askdx.consult import opening
from askdx.consult.assessment import Assessment
from askdx.consult.entries import SIGNS, opening_entries
from askdx.consult.interview import Interview
from askdx.consult.parsing import MAX_LENGTH
from askdx.consult.red_flags import EMERGENCY
from askdx.consult.situation import practice_of
from askdx.domain.handover import Handover
from askdx.domain.transcript import Entry, Source, Transcript, Verdict
from askdx.model import Model
from askdx.server import schemas
from askdx.server.fhir import bundle
from askdx.server.guard import MAX_BODY_BYTES
from askdx.server.handover import HandoverFile, hand_over
from askdx.server.refusals import blaming
from askdx.server.resuming import Queue, Submission, Terms
from askdx.server.served import Served, languages_of

LIMITS = {
    "body_bytes": MAX_BODY_BYTES,
    "complaint_characters": MAX_LENGTH,
    "entries": schemas.MAX_ENTRIES,
    "verdicts": schemas.MAX_VERDICTS,
}


class FhirResponse(JSONResponse):
    media_type = "application/fhir+json"


def add_routes(app: FastAPI, served: Served) -> None:
    """All endpoints are `async`, since handing one to a thread would cost more than its work."""
    queue = Queue()

    async def interview(case: schemas.Case) -> Interview:
        return await queue.interview(_submission(served.pick(case.model, case.language), case))

    def handed_over(case: schemas.HandoverRequest, talk: Interview) -> Handover:
        name = served.pick(case.model, case.language).name
        return hand_over(talk, name, case.language, case.complaint or "", case.id)

    @app.post("/v1/next")
    async def next_question(body: schemas.Case) -> schemas.Turn:
        """The next question. Add its answer to `entries` and ask again; drop one to go back."""
        return schemas.Turn((await interview(body)).next_question())

    @app.post("/v1/assessment")
    async def assessment(body: schemas.Case) -> Assessment:
        """What to do and what it could be, given the answers so far."""
        return (await interview(body)).assessment()

    @app.post("/v1/parse")
    async def parse(body: schemas.ParseRequest) -> schemas.Understood:
        """What a complaint says. The entries of the confirmed claims open the transcript."""
        agent, language = served.pick(body.model, body.language).agent, body.language
        with blaming("text"):
            read = opening.understand(agent, body.text, age=body.age, language=language)
        told = Transcript(body.age, body.sex, read.entries())
        talk = Interview.resume(agent, told, language=language)
        emergency = talk.next_question() is None and talk.assessment().urgency == EMERGENCY
        return schemas.Understood(read.claims, read.signs, read.unread, emergency)

    @app.post("/v1/search")
    async def search(body: schemas.SearchRequest) -> list[opening.Claim]:
        """What a half-typed phrase may mean. A POST keeps it out of proxies' logs."""
        agent = served.pick(body.model, body.language).agent
        return opening.search(agent, **body.model_dump(exclude={"model"}))

    @app.post("/v1/handover", response_model=HandoverFile)
    async def handover(body: schemas.HandoverRequest) -> dict[str, Any]:
        """The interview for a clinician. With a confirmed condition, it is training data."""
        return handed_over(body, await interview(body)).to_json()

    @app.post("/v1/handover/fhir", response_class=FhirResponse)
    async def handover_fhir(body: schemas.HandoverRequest) -> dict[str, Any]:
        """The same as a FHIR R4 bundle."""
        talk, model = await interview(body), served.pick(body.model, body.language)
        return bundle(handed_over(body, talk), talk, model)

    @app.get("/v1/models")
    async def models() -> schemas.Offer:
        """The models on offer, the default first, and the limits on a request."""
        return schemas.Offer([_described(model) for model in served.models.values()], LIMITS)

    @app.get("/v1/catalog")
    async def catalog(model: str | None = None, language: str = "en") -> schemas.Contents:
        """All that a model can ask and can name."""
        return _contents(served.pick(model, language), language)


def _submission(model: Model, case: schemas.Case) -> Submission:
    parsed = _from_complaint(model, case)
    entries = (*parsed, *case.entries)
    verdicts = tuple(
        Verdict(
            v.condition, v.confirmed, len(entries) if v.after is None else v.after + len(parsed)
        )
        for v in case.verdicts
    )
    return Submission(
        Terms(model, case.language, case.mode, case.budget, case.max_questions, case.screen),
        Transcript(case.age, case.sex, entries, verdicts),
        lambda index: f"entries[{index - len(parsed)}]" if index >= len(parsed) else "complaint",
    )


def _from_complaint(model: Model, case: schemas.Case) -> list[Entry]:
    if case.complaint is None:
        return []
    told = {entry.id for entry in case.entries if entry.source == Source.OPENING}
    if SIGNS in told:
        return []
    with blaming("complaint"):
        read = opening_entries(model.catalog, case.complaint, age=case.age, language=case.language)
    return [entry for entry in read if entry.id not in told]


def _described(model: Model) -> schemas.ModelInfo:
    counts = len(model.catalog.findings), len(model.catalog.conditions)
    return schemas.ModelInfo(
        model.name, model.agent_name, languages_of(model), *counts, model.origin.credit
    )


def _contents(model: Model, language: str) -> schemas.Contents:
    catalog, words = model.catalog, model.catalog.words(language)
    question = practice_of(model.agent, language).phrasebook.question
    regions = dict.fromkeys([*words.regions, *catalog.regions.values()])
    return schemas.Contents(
        [question(finding.id) for finding in catalog.findings],
        [
            schemas.ConditionInfo(c.id, words.condition(c.id).name, c.icd10, c.urgency)
            for c in catalog.conditions
        ],
        [schemas.Named(id, words.region(id).name) for id in regions],
    )
