"""Typos, corrected toward the words that matter."""

from collections.abc import Iterable
from functools import cache, lru_cache

from askdx.consult.parsing.grammar import Grammar, fold
from askdx.consult.parsing.tokens import EMPTY, Role

_SHORTEST = 4
_TWO_SLIPS_FROM = 7
_LONGEST = 30


class Speller:
    """A real word is never changed: "couch" is no typo for "cough", nor "never" for "fever"."""

    def __init__(self, grammar: Grammar, words: Iterable[str]) -> None:
        self._grammar = grammar
        self._words = {word for word in (*grammar.vocabulary, *words) if word.isalpha()}
        self._stems = {grammar.stem(word) for word in self._words}
        self._by_initial: dict[str, list[str]] = {}
        for word in sorted(self._words):
            self._by_initial.setdefault(word[0], []).append(word)
        self.correct = lru_cache(maxsize=1 << 12)(self._correct)

    def _correct(self, word: str) -> list[str]:
        """The word or words that were meant."""
        if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()) or word in self._words:
            return [word]
        if self._grammar.stem(word) in self._stems:
            return [word]
        meant = self._nearest(word, slips=1) or self._run_together(word)
        if not meant and len(word) >= _TWO_SLIPS_FROM:
            meant = self._nearest(word, slips=2)
        # The dictionary comes last because most complaints never need it loaded.
        if not meant or word in _dictionary(self._grammar.rules["dictionary"]):
            return [word]
        return meant

    def _nearest(self, word: str, slips: int) -> list[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA, Indel

        # People seldom get the first letter wrong, unless they swap it with the second.
        known = [*self._by_initial.get(word[0], ())]
        if (swapped := word[1] + word[0] + word[2:]) in self._words:
            known.append(swapped)
        near = [
            match
            for match, _, _ in process.extract(
                word, known, scorer=OSA.distance, score_cutoff=slips, limit=None
            )
            if len(match) >= _SHORTEST and Role.NOT not in self._roles(match)  # never a denial
        ]
        near.sort(
            key=lambda match: (
                self._roles(match) <= EMPTY,
                sorted(match) != sorted(word),
                Indel.normalized_distance(word, match),
                match,
            )
        )
        return near[:1]

    def _run_together(self, word: str) -> list[str]:
        for cut in range(3, len(word) - 2):
            if word[:cut] in self._words and word[cut:] in self._words:
                parts = [word[:cut], word[cut:]]
                if not any(self._roles(part) & {Role.NOT, *EMPTY} for part in parts):
                    return parts
        return []

    def _roles(self, word: str) -> set[Role]:
        return {token.role for token in self._grammar.tokens(word)}


@cache
def _dictionary(language: str | None) -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(fold(" ".join(SpellChecker(language=language))).split())
