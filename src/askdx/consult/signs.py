"""Signs, read from a complaint, from the names of a model's findings, and from an age.

A language lists each sign's phrases. `(a|b) c` stands for "a c" and "b c". A phrase that starts
with `=` counts only when it is spelled exactly so, and one that starts with `-` is an exception:
"can't breathe", but not "can't breathe through my nose".
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

from askdx import builtin
from askdx.consult.parsing import MAX_LENGTH, Hit, PhraseMatcher, Reading, Stance
from askdx.consult.parsing.tokens import NEGATORS, roles
from askdx.consult.parsing.verbatim import Verbatim, spelling
from askdx.consult.red_flags import Signs, named, rules
from askdx.domain.catalog import Catalog

_CHOICE = re.compile(r"\(([^()]*)\)")
_NEGATION_REACH = 5


class _Phrase(NamedTuple):
    sign: str
    exception: bool


class FindingSigns(NamedTuple):
    """The signs that one person's findings give."""

    present: set[str]
    opening: set[str]  # those of them that were told at first
    doubted: set[str]  # from "maybe" and "don't know"


class SignReader:
    def __init__(self, language: str) -> None:
        words = builtin.section(language, "red_flags")
        patterns = dict(words["signs"])
        for id, flag in words["flags"].items():
            patterns |= {id: flag.get("phrases", ()), named(id): flag.get("names", ())}
        phrases: dict[_Phrase, list[str]] = {}
        self._verbatim = Verbatim[_Phrase]()
        for sign, listed in patterns.items():
            for pattern in listed:
                key, bare = _Phrase(sign, pattern.startswith("-")), pattern.lstrip("-=")
                if "=" in pattern[:2]:
                    for text in _expanded(spelling(bare)):
                        self._verbatim.add(key, text)
                else:
                    phrases.setdefault(key, []).extend(_expanded(bare))
        self._matcher = PhraseMatcher(phrases, language)

    def read(self, text: str, correct: bool = True) -> dict[str, bool | None]:
        """The signs that a text does not deny: True, or None if in doubt, over or long past."""
        reading = self._matcher.read(text, correct)
        hits = [*reading.hits, *self._verbatim.find(text, reading)]
        exceptions = [hit for hit in hits if hit.key.exception]
        signs: dict[str, bool | None] = {}
        for hit in hits:
            if not (hit.key.exception or hit.negated or _is_excepted(hit, exceptions)):
                signs[hit.key.sign] = _is_certain(hit) or signs.get(hit.key.sign)

        measured = rules()["measured"]
        if not is_fresh(signs):
            signs |= dict.fromkeys(_within(measured["days"], _days(reading, hits)), True)
        signs |= dict.fromkeys(_within(measured["celsius"], reading.temperature_c), True)
        return signs


class CatalogSigns:
    """The signs in a catalog's names, each worked out when it is first needed."""

    def __init__(self, catalog: Catalog) -> None:
        spoken = [code for code in builtin.languages() if code in catalog.wording]
        self._language = (spoken or builtin.languages())[0]
        self._catalog, self._words = catalog, catalog.words(self._language)
        self.of_slot, self.of_condition = cache(self._of_slot), cache(self._of_condition)

    def _of_slot(self, slot: int) -> Signs:
        """What a yes in this slot shows. The rules list the ids whose names would mislead."""
        layout, listed = self._catalog.slots, rules()["findings"]
        finding = self._catalog.findings[layout.finding[slot]]
        key, name = finding.id, self._words.finding(finding.id).name
        if finding.options:
            option = finding.options[slot - layout.start[layout.finding[slot]]]
            key, name = f"{key}/{option}", f"{name} {self._words.option(finding.id, option).name}"
        if (stated := listed.get(key, listed.get(finding.id))) is not None:
            return frozenset(stated)
        if finding.antecedent:  # "Past stroke" is no stroke, but diabetes still counts
            return self._read(name).intersection(rules()["background"])
        return self._read(name)

    def _of_condition(self, index: int) -> Signs:
        return self._read(self._words.condition(self._catalog.conditions[index].id).name)

    def _read(self, name: str) -> Signs:
        text = name.replace("_", " ")[:MAX_LENGTH]
        return affirmed(reader_for(self._language).read(text, correct=False))


@cache
def reader_for(language: str) -> SignReader:
    return SignReader(language)


def own_language(catalog: Catalog, language: str) -> str:
    """The language of askdx's own words: its first, if only the catalog speaks this one."""
    if language in catalog.wording and language not in builtin.languages():
        return builtin.languages()[0]
    return language


def affirmed(said: Mapping[str, bool | None]) -> Signs:
    return frozenset(id for id, present in said.items() if present)


def is_fresh(signs: Iterable[str]) -> bool:
    """Whether something is new or sudden, however old the rest."""
    return not set(rules()["fresh"]).isdisjoint(signs)


def age_signs(age: float | None) -> Signs:
    return frozenset(_within(rules()["measured"]["years"], age))


def _days(reading: Reading[_Phrase], hits: Iterable[Hit[_Phrase]]) -> float | None:
    """The shortest duration, passing over those of the history: "diabetic for ten years"."""
    history = {
        token.start
        for hit in hits
        if hit.stance is Stance.PAST or hit.key.sign in rules()["background"]
        for token in hit.clause
    }
    return min((days for days, start in reading.durations if start not in history), default=None)


def _within(ranges: Mapping[str, list[float]], value: float | None) -> list[str]:
    return [
        sign for sign, (low, high) in ranges.items() if value is not None and low <= value < high
    ]


def _expanded(pattern: str) -> Iterator[str]:
    parts = _CHOICE.split(pattern)
    return map("".join, product(*(part.split("|") for part in parts)))


def _is_certain(hit: Hit[_Phrase]) -> bool:
    """A negation that may or may not reach the words leaves a doubt, which a question settles."""
    before = hit.clause[: hit.used[0]][-_NEGATION_REACH:]
    return hit.stance is Stance.AFFIRMED and NEGATORS.isdisjoint(roles(before))


def _is_excepted(hit: Hit[_Phrase], exceptions: Iterable[Hit[_Phrase]]) -> bool:
    return any(
        other.key.sign == hit.key.sign and not other.tokens.isdisjoint(hit.tokens)
        for other in exceptions
    )
