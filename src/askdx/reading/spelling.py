"""Which language each part of a text is in, and what its mistyped words were meant to be."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Any

from askdx import builtin
from askdx.reading.encoder import encoder
from askdx.reading.grammar import Grammar, Token, grammar_of

_PART = re.compile(r"(?:[^.,;!?\n。]|(?<=\d)[.,](?=\d))*[.,;!?\n。]*")
# A word and a correction that would turn its meaning round.
_OPPOSITES = re.compile(r"hypo\w+ hyper|hyper\w+ hypo|micro\w+ macro|macro\w+ micro")
_UNKNOWN_RANK = 1_000_000  # of a word that a language does not have
_SWITCH = 6.0  # nats by which another of askdx's languages must fit a part better
_SHORTEST_TYPO, _TWO_EDITS_FROM, _LONGEST_TYPO = 4, 8, 24  # letters
# The least chance of a language among 140, and of a widely spoken one: a short phrase gets little.
_SURE_OF_LANGUAGE, _SURE_OF_WIDE_LANGUAGE = 0.6, 0.14
_MOST_IDENTIFIED = 500  # characters


class Dictionary:
    def __init__(self, language: str) -> None:
        words = encoder().common_words(language)
        self.ranks = dict(zip(words, range(10, len(words) + 10), strict=True))

    def surprise(self, words: Iterable[str]) -> float:
        """In nats, since a word's frequency falls with its rank."""
        return sum(math.log(self.ranks.get(word, _UNKNOWN_RANK)) for word in words if word[1:])


dictionary = cache(Dictionary)


class Speller:
    """Corrects toward the words of some phrases. A real word is left alone: "couch" is no cough."""

    def __init__(self, language: str, grammar: Grammar, spelled: Iterable[str]) -> None:
        self._common, self._grammar = dictionary(language).ranks, grammar
        self._spelled = dict.fromkeys([*spelled, *sorted(grammar.spelled)])
        self.corrected = lru_cache(maxsize=4096)(self._corrected)

    def knows(self, word: str) -> bool:
        return word in self._common or word in self._spelled or not word.isalpha()

    def _corrected(self, word: str) -> str:
        if self.knows(word) or not _SHORTEST_TYPO <= len(word) <= _LONGEST_TYPO:
            return word
        from rapidfuzz import distance, process

        edits = 1 + (len(word) >= _TWO_EDITS_FROM)
        candidates = self._by_initial.get(word[0], ())
        found = process.extractOne(
            word, candidates, scorer=distance.OSA.distance, score_cutoff=edits
        )
        return found[0] if found and not _OPPOSITES.match(f"{word} {found[0]}") else word

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        """In their given order. Short words are left out, so that no typo becomes a negation."""
        filed: dict[str, list[str]] = {}
        for word in self._spelled:
            if len(word) >= _SHORTEST_TYPO:
                filed.setdefault(word[0], []).append(word)
        return filed


def parts(text: str, language: str) -> Iterator[tuple[str, list[Token]]]:
    """The words between punctuation marks, each run with the likeliest of askdx's languages."""
    for part in _PART.finditer(text):
        words = grammar_of(language).words(part[0], part.start())
        letters = [word.term for word in words if word.term.isalpha()]
        fit = dictionary(language).surprise(letters)
        # Words that are all common need no second look, which spares loading the other languages.
        for other in builtin.languages() if fit > _SWITCH * (len(letters) + 1) else ():
            theirs = grammar_of(other).words(part[0], part.start()) if other != language else []
            if theirs and dictionary(other).surprise(w.term for w in theirs if w.term.isalpha()) < (
                fit - _SWITCH
            ):
                language, words = other, theirs
        if words:
            yield language, words


def other_language(text: str) -> str | None:
    """The code of the language of words that askdx does not know, if they clearly have one."""
    if not text:
        return None
    language, chance = _identifier().classify(text[:_MOST_IDENTIFIED])
    wide = language in builtin.table("emergency-lines.json")
    is_sure = chance >= (_SURE_OF_WIDE_LANGUAGE if wide else _SURE_OF_LANGUAGE)
    latin = all(letter < "\u0250" for letter in text if letter.isalpha())
    return str(language) if not latin or (is_sure and language not in builtin.languages()) else None


@cache
def _identifier() -> Any:
    """It takes half a second to load, so only unknown words are put to it."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
