"""What a catalog can be told, and by which phrases."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from askdx.consult.parsing.grammar import Grammar
from askdx.consult.parsing.tokens import JOINERS, Role
from askdx.domain.catalog import Catalog, Finding, Kind
from askdx.domain.wording import Term, Wording

_ASIDE = re.compile(r"\s*\([^)]*\)")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_OUT_OF_TEN = tuple(map(str, range(11)))
_MOST_CHOICES = 16


class Target(NamedTuple):
    finding: str
    option: str | None = None


class Lexicon:
    """An option counts only beside an anchor: "knee" says nothing, "knee pain" does.

    A choice's anchor is the finding itself if it has no parent or has synonyms of its own (as
    "spreading" is for where a pain spreads); otherwise it is the parent.
    """

    def __init__(self, catalog: Catalog, words: Wording, grammar: Grammar) -> None:
        self._grammar = grammar
        self._words = words
        self._sides = set(self._grammar.rules["sides"])
        self._alternatives = re.compile(
            rf"[\w'’-]+(?:, [\w'’-]+)*,? {self._grammar.rules['or']} [\w'’-]+"
        )
        self.phrases: dict[Target, list[str]] = {}
        self.anchors: dict[str, str] = {}  # by the choice's id
        self._named = {
            phrase.lower()
            for term in self._words.options.values()
            for phrase in (term.name, *term.synonyms)
        }
        options: dict[Term, list[str]] = {}  # several findings may share their body sites
        for finding in catalog.findings:
            term = self._words.finding(finding.id)
            if finding.kind is Kind.BINARY or finding.parent is None or term.synonyms:
                self.phrases[Target(finding.id)] = [*self._spell_out(term.name), *term.synonyms]
            if finding.options:
                own = finding.parent is None or term.synonyms
                self.anchors[finding.id] = finding.id if own else str(finding.parent)
            for option in finding.options:
                if finding.kind is Kind.SCALE:
                    self.phrases[Target(finding.id, option)] = self._scale_point(finding, option)
                elif option != finding.default:
                    term = self._words.option(finding.id, option)
                    if term not in options:
                        options[term] = self._with_either_side(term)
                    self.phrases[Target(finding.id, option)] = options[term]

    def label(self, target: Target) -> str:
        name = self._words.finding(target.finding).name
        if target.option is None:
            return name
        return f"{name}: {self._words.option(target.finding, target.option).name}"

    def _scale_point(self, finding: Finding, point: str) -> list[str]:
        phrases = list(self._words.option(finding.id, point).synonyms)
        if finding.parent is None and set(finding.options) <= set(_OUT_OF_TEN):
            phrases.append(f"{point}/{finding.options[-1]}")
        return phrases

    def _with_either_side(self, term: Term) -> list[str]:
        """The option's phrases, also without their side: "knee" may be either knee."""
        phrases = [_ASIDE.sub("", term.name), *term.synonyms]
        sideless = [
            " ".join(word for word in phrase.split() if word.lower() not in self._sides)
            for phrase in phrases
        ]
        unnamed = [p for p in sideless if p not in phrases and p.lower() not in self._named]
        whole = [phrase for phrase in unnamed if self._is_part(phrase)]
        return [phrase.replace(",", "") for phrase in phrases + whole]

    def _is_part(self, phrase: str) -> bool:
        # "Lower right side" is a part of the belly, but "lower side" is nothing.
        kinds = {token.role for token in self._grammar.tokens(phrase)}
        return bool(kinds - {Role.SIDE, Role.LINK} - JOINERS)

    def _spell_out(self, name: str) -> Iterator[str]:
        """A name's readings: "Hand or finger pain" is "Hand pain" and "finger pain"."""
        readings = [_CAMEL_HUMP.sub(" ", _ASIDE.sub("", name))]
        if len(pair := name.split()) == 3 and pair[1] == self._grammar.rules["and"]:
            readings += pair[::2]  # "Fears and phobias"
        for reading in readings:  # grows while it is walked
            choice = self._alternatives.search(reading)
            if choice is None or len(readings) > _MOST_CHOICES:
                yield reading
                continue
            words = [
                word for word in re.split(r",? ", choice[0]) if word != self._grammar.rules["or"]
            ]
            readings += [reading.replace(choice[0], word, 1) for word in words]
