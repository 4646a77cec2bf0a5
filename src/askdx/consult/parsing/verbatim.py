"""Phrases that count only as they are spelled, whatever the case, accents and apostrophes.

They need no grammar to be indexed, so thousands of them cost next to nothing at start-up.
"""

import re
from collections.abc import Iterator
from typing import Generic

from askdx.consult.parsing.clauses import sentences
from askdx.consult.parsing.grammar import fold
from askdx.consult.parsing.matcher import Hit, Key, Reading

_APOSTROPHE = re.compile("['’`]")
_WORD_OR_STOP = re.compile(r"[^\W_]+(?:['’`][^\W_]+)*|[.,;!?\n]")
_MOST_WORDS = 9


def spelling(text: str) -> str:
    return _APOSTROPHE.sub("", fold(text)).replace("-", " ")


class Verbatim(Generic[Key]):
    def __init__(self) -> None:
        self._keys: dict[str, list[Key]] = {}

    def add(self, key: Key, spelled: str) -> None:
        self._keys.setdefault(spelled, []).append(key)

    def find(self, text: str, reading: Reading[Key]) -> Iterator[Hit[Key]]:
        """Each hit lies in the clause that holds most of its words, which may deny it."""
        clauses = [*reading.clauses, *sentences(reading.tokens)]
        for start, end, keys in self._spans(text):
            places = [
                [at for at, token in enumerate(clause) if token.start < end and start < token.end]
                for clause in clauses
            ]
            used = max(places, key=len)
            if used:
                yield from (Hit(key, clauses[places.index(used)], used) for key in keys)

    def _spans(self, text: str) -> Iterator[tuple[int, int, list[Key]]]:
        words = list(_WORD_OR_STOP.finditer(text))
        spelled = [spelling(word[0]) for word in words]
        for first, word in enumerate(words):
            for last in range(first, min(first + _MOST_WORDS, len(words))):
                if keys := self._keys.get(" ".join(spelled[first : last + 1])):
                    yield word.start(), words[last].end(), keys
