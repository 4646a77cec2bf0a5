"""What was understood of a complaint, piece by piece, for the person to confirm or add to."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from askdx.agents.contract import Agent
from askdx.agents.replay import replay
from askdx.consult.entries import opening_entries, raised_flags
from askdx.consult.parsing import parser_for
from askdx.consult.red_flags import matches
from askdx.consult.signs import affirmed, own_language, reader_for
from askdx.consult.situation import practice_of
from askdx.domain.transcript import Entry, Goal, Source, Transcript


@dataclass(frozen=True)
class Claim:
    """One thing that the person can tick or untick. Its entry opens the transcript."""

    entry: Entry
    text: str
    present: bool
    parent: str | None = None  # the finding of which this is a detail


@dataclass(frozen=True)
class Opening:
    claims: tuple[Claim, ...]
    # The complaint's signs. They steer the screening, so this entry stays whatever is unticked.
    signs: Entry
    unread: tuple[str, ...]  # the stretches of text that gave nothing

    def entries(self) -> tuple[Entry, ...]:
        return (self.signs, *(claim.entry for claim in self.claims))


def understand(
    agent: Agent[Any], complaint: str, *, age: float | None = None, language: str = "en"
) -> Opening:
    *said, signs = opening_entries(agent.catalog, complaint, age=age, language=language)
    unread = parser_for(agent.catalog, language).parse(complaint).unread
    read_signs = reader_for(own_language(agent.catalog, language)).read
    return Opening(
        tuple(_claims(agent, said, language)),
        signs,
        tuple(words for words in unread if not matches(affirmed(read_signs(words))).raised),
    )


def search(
    agent: Agent[Any],
    phrase: str,
    *,
    age: float | None = None,
    sex: str | None = None,
    language: str = "en",
    limit: int = 8,
) -> list[Claim]:
    """What a half-typed phrase may mean: any red flag in it, then findings that are possible."""
    catalog = agent.catalog
    signs = reader_for(own_language(catalog, language)).read(phrase)
    found = [Entry(id, True, Source.OPENING) for id in raised_flags(signs, age)]
    hidden = practice_of(agent, language).other_sex_sites(sex)
    blank = replay(agent, Transcript(age, sex), Goal())
    possible = catalog.possible_findings(blank.age, blank.sex)[0]
    found += [
        Entry(each.finding, True if each.option is None else {each.option: True}, Source.OPENING)
        for each in parser_for(catalog, language).search(phrase, len(catalog.findings))
        if possible[catalog.finding_index(each.finding)] and each.option not in hidden
    ]
    return list(_claims(agent, found[:limit], language))


def _claims(agent: Agent[Any], entries: Iterable[Entry], language: str) -> Iterator[Claim]:
    catalog, phrasebook = agent.catalog, practice_of(agent, language).phrasebook
    for entry in entries:
        parent = catalog.finding(entry.id).parent if entry.id in catalog.finding_indices else None
        parts = [entry]
        if isinstance(entry.reply, Mapping):
            parts = [replace(entry, reply={option: said}) for option, said in entry.reply.items()]
        for part in parts:
            statement = phrasebook.statements(part)[0]
            text = statement.text
            if not statement.present and isinstance(part.reply, str):  # "no travel" denies travel
                text = catalog.words(language).finding(part.id).name
            yield Claim(part, text, bool(statement.present), parent)
