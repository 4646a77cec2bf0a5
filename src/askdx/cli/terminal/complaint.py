"""The complaint: a person's own words, a search, and a check on what was understood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from askdx.cli.terminal.prompts import Choice, Prompt
from askdx.cli.terminal.text import GAP, Paragraph, Words, indented
from askdx.consult.entries import PREFIX, SIGNS, opening_entries
from askdx.consult.parsing import Mention, parser_for
from askdx.consult.phrasebook import Phrasebook
from askdx.consult.signs import reader_for
from askdx.domain.catalog import Catalog
from askdx.domain.transcript import Entry, Source

_SUGGESTIONS = 8
_LONGEST_QUERY = 80
_LONGEST_QUOTE = 240


@dataclass(frozen=True)
class Heard:
    """What was made of a complaint."""

    text: str
    choices: Sequence[Choice]  # to confirm: each is a Mention, or one of the consultation's entries
    unread: Sequence[str]
    signs: Sequence[Entry]  # they only steer the screening, so they need no confirming
    enough: bool  # it holds a symptom or a red flag

    @property
    def telling(self) -> bool:
        return bool(self.choices) or any(entry.reply for entry in self.signs)


class Listener:
    def __init__(self, catalog: Catalog, phrasebook: Phrasebook, language: str, words: Words):
        self._catalog, self._phrasebook = catalog, phrasebook
        self._language, self._words = language, words

    def first_prompt(self, typed: str) -> Prompt:
        words = self._words
        return Prompt(
            title=words("start.title"),
            below=[indented(words("complaint.lead"), "faint")],
            placeholder=words("start.example"),
            typed=typed,
            read=self._checked,
        )

    def second_prompt(self, missed: str) -> Prompt:
        """Its answer is other words, a Mention found by search, or None to go on regardless."""
        words = self._words
        return Prompt(
            title=words("confirm.empty.title"),
            above=[Paragraph(words("complaint.missed"), "warning"), GAP] if missed else [],
            below=[indented(words("complaint.again"), "faint")],
            placeholder=words("complaint.search"),
            read=self._checked,
            search=self._search,
            options=self._search(missed),
            others=[Choice(None, words("complaint.skip"), words.all("keys.continue"))],
        )

    def confirmation(self, heard: Heard, alarm: Sequence[Paragraph]) -> Prompt:
        """Its answer is what the person confirms, or None to say it another way."""
        words = self._words
        below = [indented(words("confirm.understood.lead"), "faint")]
        if heard.unread:
            quoted = ", ".join(words("quote", text=text) for text in heard.unread)
            quoted = quoted[:_LONGEST_QUOTE] + "…" * (len(quoted) > _LONGEST_QUOTE)
            below.append(indented(f"{words('confirm.not_understood')} {quoted}", "warning"))
        return Prompt(
            title=words("confirm.understood.title"),
            above=alarm,
            below=below,
            placeholder=words("confirm.add"),
            options=heard.choices,
            ticked=heard.choices,
            several=True,
            search=self._search,
            proposed=True,
            others=[Choice(None, words("complaint.retype"), words.all("keys.no"))],
        )

    def hear(self, text: str, age: float | None, found: Mention | None = None) -> Heard:
        complaint = parser_for(self._catalog, self._language).parse(text)
        entries = opening_entries(self._catalog, text, age=age, language=self._language)
        own = [entry for entry in entries if entry.id.startswith(PREFIX) and entry.id != SIGNS]
        flags = [entry for entry in own if entry.reply is True]
        mentions = [*complaint.mentions, *filter(None, [found])]
        choices = [
            *(
                Choice(e, self._words("complaint.flag", name=self._name(e)), style="danger")
                for e in flags
            ),
            *map(self._choice, mentions),
            *(Choice(entry, self._name(entry)) for entry in own if entry not in flags),
        ]
        # Words that raised a red flag were understood, though the model has no finding for them.
        signs_in = reader_for(self._language).read
        return Heard(
            text,
            list(dict.fromkeys(choices)),
            unread=[words for words in complaint.unread if not (flags and signs_in(words))],
            signs=[entry for entry in entries if entry.id == SIGNS],
            enough=bool(flags) or any(mention.present for mention in mentions),
        )

    def opening(self, heard: Heard, confirmed: Sequence[Any]) -> tuple[Entry, ...]:
        own = [value for value in confirmed if isinstance(value, Entry)]
        mentions = [value for value in confirmed if isinstance(value, Mention)]
        replies = parser_for(self._catalog, self._language).replies(mentions)
        findings = [Entry(id, reply, Source.OPENING) for id, reply in replies.items()]
        return (*findings, *own, *heard.signs)

    def _checked(self, text: str) -> str:
        parser_for(self._catalog, self._language).parse(text)  # refuses one that is too long
        return text

    def _search(self, text: str) -> list[Choice]:
        if not text:
            return []
        parser = parser_for(self._catalog, self._language)
        return [
            self._choice(Mention(found.finding, found.option, True, "", found.label))
            for found in parser.search(text[:_LONGEST_QUERY], _SUGGESTIONS)
        ]

    def _choice(self, mention: Mention) -> Choice:
        """The same finding is the same choice, whether it was written or found by search."""
        value = Mention(mention.finding, mention.option, mention.present, "", mention.label)
        denied = self._words("confirm.denied", text=mention.label)
        return Choice(value, mention.label if mention.present else denied)

    def _name(self, entry: Entry) -> str:
        return self._phrasebook.statements(entry)[0].text
