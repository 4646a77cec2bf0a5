"""The models on offer, and the way from a request's answers to an interview with one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from askdx import builtin
from askdx.consult.entries import PREFIX, SIGNS, own_finding, replies
from askdx.consult.interview import Interview
from askdx.domain.catalog import Catalog, Kind
from askdx.domain.transcript import Entry, Source, Transcript
from askdx.errors import AskdxError, InputError, unknown
from askdx.model import Model
from askdx.server.refusals import FieldError, blaming


class Served:
    def __init__(self, models: Sequence[Model]) -> None:
        if not models:
            raise InputError("There is no model to serve.")
        self.models: dict[str, Model] = {}
        for model in models:
            name, count = model.name, 1
            while name in self.models:  # two agents trained on the same data share its name
                count += 1
                name = f"{model.name}-{count}"
            self.models[name] = replace(model, name=name)
            model.interview().next_question()  # refuses an agent that cannot interview
        self.default = next(iter(self.models.values()))

    def pick(self, name: str | None, language: str) -> Model:
        model = self.default if name is None else self.models.get(name)
        if model is None:
            raise FieldError("model", unknown("model", name, self.models))
        if language not in model.catalog.wording and language not in builtin.languages():
            raise FieldError("language", unknown("language", language, languages_of(model)))
        return model


def languages_of(model: Model) -> list[str]:
    return list(dict.fromkeys([*builtin.languages(), *model.catalog.wording]))


def resume(
    model: Model, transcript: Transcript, field_of: Callable[[int], str], **options: Any
) -> Interview:
    """The interview, or a FieldError. `field_of` tells where in the request an entry came from."""
    try:
        interview = Interview.resume(model.agent, transcript, **options)
    except AskdxError:
        _find_fault(model, transcript, field_of)
        raise
    if clash := _contradiction(model.catalog, transcript.entries):
        earlier, later = clash
        id = transcript.entries[later].id
        raise FieldError(field_of(later), f"This answer on {id!r} contradicts {field_of(earlier)}.")
    return interview


def _find_fault(model: Model, transcript: Transcript, field_of: Callable[[int], str]) -> None:
    """Try each part of a refused transcript on its own."""
    for index, entry in enumerate(transcript.entries):
        with blaming(field_of(index)):
            Interview.resume(model.agent, Transcript(entries=(entry,)))
    for index, verdict in enumerate(transcript.verdicts):
        with blaming(f"verdicts[{index}].condition"):
            model.catalog.condition_index(verdict.condition)
    with blaming("verdicts"):
        Interview.resume(model.agent, transcript)


def _contradiction(catalog: Catalog, entries: Sequence[Entry]) -> tuple[int, int] | None:
    """Two entries that cannot both be true, unless the later is a volunteered correction.

    The library lets the later one win. Over HTTP that would hide a client's mistake, and could
    let a stray "no" undo a red flag.
    """
    said: dict[object, tuple[int, object]] = {}
    for index, entry in enumerate(entries):
        for topic, answer in _assertions(catalog, entry):
            if answer is None:
                continue
            if topic in said and said[topic][1] != answer and entry.source != Source.VOLUNTEERED:
                return said[topic][0], index
            said[topic] = index, answer
    return None


def _assertions(catalog: Catalog, entry: Entry) -> Iterable[tuple[object, object]]:
    """What an entry that is known to be valid holds true, topic by topic."""
    id, reply = entry.id, entry.reply
    if id not in catalog.finding_indices:
        if id == SIGNS:
            return ()
        if own_finding(id).kind is Kind.MULTIPLE:
            return [(PREFIX + flag, said) for flag, said in replies(entry).items()]
        return [(id, next((option for option, said in replies(entry).items() if said), None))]

    finding = catalog.finding(id)
    if isinstance(reply, bool | None):
        return [(id, reply), (finding.parent, True)] if reply and finding.parent else [(id, reply)]
    found: list[tuple[object, object]] = []
    if isinstance(reply, Mapping):
        chosen = {option for option, said in reply.items() if said}
        found += [((id, option), said) for option, said in reply.items()]
    else:
        chosen = set(reply) if isinstance(reply, list) else {str(reply)}
    # A whole answer may revise what was told in part, since the question offers every option.
    if not isinstance(reply, Mapping) or (chosen and finding.kind is not Kind.MULTIPLE):
        found.append((id, chosen))
    if finding.parent is not None and chosen - {finding.default}:
        found.append((finding.parent, True))
    return found
