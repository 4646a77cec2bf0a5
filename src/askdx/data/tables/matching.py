"""Which of a table's names mean what `general` knows, and so can take its wording and urgency."""

import re
from collections.abc import Container, Mapping
from dataclasses import replace
from functools import cache, lru_cache

from askdx import builtin, storage
from askdx.data.tables import headers
from askdx.data.tables.columns import fold
from askdx.data.tables.privacy import medical_words
from askdx.data.tables.table import Table, listing
from askdx.domain.catalog import Catalog, Finding, Kind
from askdx.domain.wording import Term
from askdx.errors import unknown
from askdx.reading import Context, Mention, Reader
from askdx.reading.mentions import CONDITION

_HOW_TO_FILL_IN = re.compile(r"(?i)[(\[](y(es)?/no?|\d+ ?[-–/] ?\d+|[^()]*=[^()]*)[)\]]$")
_QUESTIONS = {
    Kind.BINARY: "",  # the interview has its own way to ask these, in each language
    Kind.SINGLE: "{name}: which fits best?",
    Kind.MULTIPLE: "{name}: which of these apply?",
    Kind.SCALE: "{name}: how much, from {options[0]} to {options[1]}?",
}
_READER = Reader()


@cache
def general() -> Catalog:
    return Catalog.from_json(storage.read(builtin.FOLDER / "general.askdx")[0]["catalog"])


@lru_cache(2**13)
def told_in(text: str) -> list[Mention]:
    """The findings and conditions that a text affirms in so many words."""
    mentions = _READER.read(text.replace("_", " ")[:300]).mentions
    return [m for m in mentions if m.confidence == 1 and m.context is Context.AFFIRMED]


def meant_by(name: str, prefix: str = "") -> str:
    """The id of the one finding, or with CONDITION the one condition, that is the whole name."""
    if id := _ids_by_name(prefix).get(fold(name)):
        return id
    words = headers.header_words(name)
    if not prefix and not medical_words().issuperset(word for word in words if len(word) > 3):
        return ""  # the reader would take "lameness" for a slip, and find "limpness"
    ids = general().condition_indices if prefix else general().finding_indices
    whole = (m.concept for m in told_in(name) if len(headers.header_words(m.words)) == len(words))
    found = {id.removeprefix(prefix) for id in whole if id.startswith(prefix)} & ids.keys()
    return found.pop() if len(found) == 1 else ""


@cache
def _ids_by_name(prefix: str) -> dict[str, str]:
    terms = general().words().conditions if prefix else general().words().findings
    return {fold(term.name): id for id, term in terms.items()}


def term_for(finding: Finding, name: str | None = None, taken: Container[Term] = ()) -> Term:
    """Wording from a finding's id, or from `name`. No two findings get the same of general's."""
    own = _HOW_TO_FILL_IN.sub("", headers.own_name(finding.id))
    name = name or " ".join(own.replace("_", " ").split())
    if name.endswith(("?", "？")):
        return Term(name.rstrip("?？ "), name)
    if finding.kind is Kind.BINARY and (id := meant_by(name)):
        term = general().words().finding(id)
        # "Is the pain in your back?" follows another question, which this model may lack.
        if general().finding(id).implies and re.match(r"\w+ (?:the|it)\b", term.question):
            term = replace(term, question="", carer="")
        return Term(name) if term in taken else term
    name, ends = name or finding.id, finding.options[:1] + finding.options[-1:]
    return Term(
        name, _QUESTIONS[finding.kind].format(name=name[0].upper() + name[1:], options=ends)
    )


def matched_conditions(names: list[str]) -> dict[str, str]:
    return {name: meant_by(name, CONDITION) for name in names}


def with_advice(table: Table, catalog: Catalog, matches: Mapping[str, str]) -> Catalog:
    """A condition that has no urgency takes that of its match, with what to tell the patient."""
    conditions, terms = list(catalog.conditions), {}
    for at, own in enumerate(conditions):
        if (id := matches.get(own.id)) and not own.urgency:
            if id not in general().condition_indices:
                raise unknown("condition of general", id, general().condition_indices, listed=0)
            known = general().condition(id)
            conditions[at] = replace(own, urgency=known.urgency, clinician=known.clinician)
            terms[own.id] = replace(general().words().condition(id), name=own.id)
    if terms:
        pairs = (f"{c.id}: {c.urgency}" for c in conditions if c.id in terms)
        table.notes.append(f"Urgencies are taken from `general`: {listing(pairs)}.")
    wording = {"en": replace(catalog.words(), conditions=terms)}
    return replace(catalog, conditions=tuple(conditions), wording=wording)
