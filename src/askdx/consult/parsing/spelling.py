"""Typos, corrected toward the words that matter."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from askdx.consult.parsing.grammar import Grammar, fold
from askdx.consult.parsing.tokens import EMPTY, Role, Token

_SHORTEST = 4
_TWO_SLIPS_FROM = 7
_LONGEST = 30
_VOWELS = re.compile(r"[aeiouy]|(.)(?=\1)")


class Speller:
    """A real word is never changed: "couch" is no typo for "cough", nor "never" for "fever"."""

    def __init__(self, grammar: Grammar, words: Iterable[str]) -> None:
        self._grammar = grammar
        self._words = {word for word in (*grammar.vocabulary, *words) if word.isalpha()}
        self._stems = {grammar.stem(word) for word in self._words}
        self._by_initial: dict[str, list[str]] = {}
        for word in sorted(self._words):
            self._by_initial.setdefault(word[0], []).append(word)
        self._meant = lru_cache(maxsize=1 << 12)(self._guess)

    def correct(self, words: list[Token]) -> list[Token]:
        typos = {word.term for word in words if self._meant(word.term) != [word.term]}
        if not typos or self._is_foreign({word.term for word in words} - typos, len(typos)):
            return words
        return [word._replace(term=term) for word in words for term in self._meant(word.term)]

    def _is_foreign(self, others: set[str], typos: int) -> bool:
        """In another language, a word that is near one of ours is so by chance."""
        others = {word for word in others if word.isalpha()}
        strange = len(others - self._words - _dictionary(self._grammar.rules["dictionary"]))
        return strange > max(typos, len(others) // 3)

    def _guess(self, word: str) -> list[str]:
        """The word or words that were meant."""
        if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()) or word in self._words:
            return [word]
        if self._grammar.stem(word) in self._stems:
            return [word]
        meant = self._elided(word) or self._nearest(word, slips=1) or self._run_together(word)
        if not meant and len(word) > _SHORTEST:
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
            if len(match) >= _SHORTEST
            and Role.NOT not in self._roles(match)  # never a denial
            and (slips == 1 or len(word) >= _TWO_SLIPS_FROM or _sound(match) == _sound(word))
        ]
        near.sort(
            key=lambda match: (
                self._roles(match) <= EMPTY,
                sorted(match) != sorted(word),
                Role.BODY not in self._roles(match),
                _sound(match) != _sound(word),
                Indel.normalized_distance(word, match),
                match,
            )
        )
        return near[:1]

    def _elided(self, word: str) -> list[str]:
        """French without its apostrophe: "loreille"."""
        elided = word[0] in self._grammar.rules["elided"] and word[1:] in self._words
        return [word[0], word[1:]] if elided else []

    def _run_together(self, word: str) -> list[str]:
        for cut in range(3, len(word) - 2):
            if word[:cut] in self._words and word[cut:] in self._words:
                parts = [word[:cut], word[cut:]]
                if not any(self._roles(part) & {Role.NOT, *EMPTY} for part in parts):
                    return parts
        return []

    def _roles(self, word: str) -> set[Role]:
        return {token.role for token in self._grammar.tokens(word)}


def _sound(word: str) -> str:
    """The consonants, undoubled: what a word spelled by ear still has right."""
    return _VOWELS.sub("", word)


@cache
def _dictionary(language: str | None) -> frozenset[str]:
    from spellchecker import SpellChecker

    counts = SpellChecker(language=language).word_frequency.dictionary
    # A short word that nobody uses, such as "troat", is more likely a slip than a choice.
    unused = min(counts.values(), default=0)
    words = (w for w, count in counts.items() if count > unused or len(w) >= _TWO_SLIPS_FROM)
    return frozenset(fold(" ".join(words)).split())
