"""Finds known phrases in free text, in any word order, and says whether each is denied."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from askdx.consult.parsing.clauses import clauses, sentences
from askdx.consult.parsing.grammar import grammar_of
from askdx.consult.parsing.measures import Measure, Measures
from askdx.consult.parsing.phrases import Phrase
from askdx.consult.parsing.spelling import Speller
from askdx.consult.parsing.stance import Stance, stance
from askdx.consult.parsing.tokens import Token
from askdx.errors import InputError

MAX_LENGTH = 2000

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Hit(Generic[Key]):
    key: Key
    clause: Sequence[Token]
    used: Sequence[int]  # rising positions in the clause

    @cached_property
    def tokens(self) -> frozenset[Token]:
        return frozenset(self.clause[at] for at in self.used)

    @cached_property
    def stance(self) -> Stance:
        return stance(self.clause, self.used)

    @property
    def negated(self) -> bool:
        """A doubt, or a symptom that has passed, is no denial."""
        return self.stance in (Stance.DENIED, Stance.PARTLY_DENIED)

    @property
    def start(self) -> int:
        return min(token.start for token in self.tokens)

    @property
    def end(self) -> int:
        return max(token.end for token in self.tokens)


@dataclass(frozen=True)
class Reading(Generic[Key]):
    hits: list[Hit[Key]]  # all of them, also those that overlap, in the order of the text
    tokens: list[Token]
    clauses: list[list[Token]]
    temperatures: list[Measure]  # in °C
    durations: list[Measure]  # in days

    @property
    def temperature_c(self) -> float | None:
        return max((reading.value for reading in self.temperatures), default=None)


class PhraseMatcher(Generic[Key]):
    """Phrases go through the same grammar as the text, so "throat pain" finds "my throat hurts"."""

    def __init__(self, phrases: Mapping[Key, Iterable[str]], language: str = "en") -> None:
        self.grammar = grammar_of(language)
        self._measures = Measures(self.grammar)
        keys_by_text: dict[str, list[Key]] = {}
        for key, texts in phrases.items():
            for text in texts:
                keys_by_text.setdefault(text, []).append(key)
        self._index: dict[str, dict[Phrase, dict[Key, None]]] = {}
        vocabulary: set[str] = set()
        for text, keys in keys_by_text.items():
            words = self.grammar.words(text)
            vocabulary.update(word.term for word in words)
            if phrase := Phrase.of(self.grammar.analyse(words)):
                known = self._index.setdefault(phrase.key, {}).setdefault(phrase, {})
                known.update(dict.fromkeys(keys))
        self._speller = Speller(self.grammar, vocabulary)

    def read(self, text: str, correct: bool = True) -> Reading[Key]:
        """`correct` mends typos, which a catalog's own names do not have."""
        if not isinstance(text, str):
            raise InputError(f"A complaint must be text, not {type(text).__name__}.")
        if len(text) > MAX_LENGTH:
            raise InputError(
                f"The complaint has {len(text):,} characters; the limit is {MAX_LENGTH:,}."
            )
        words = self.grammar.words(text)
        tokens = self.grammar.analyse(self._speller.correct(words) if correct else words)
        tokens, temperatures = self._measures.temperatures(tokens)
        tokens, durations = self._measures.durations(tokens)
        parts = clauses(tokens)
        hits = [hit for clause in parts for hit in self._find(clause, joined=False)]
        hits += [hit for whole in sentences(tokens) for hit in self._find(whole, joined=True)]
        hits.sort(key=lambda hit: hit.start)
        return Reading(hits, tokens, parts, temperatures, durations)

    def _find(self, clause: Sequence[Token], joined: bool) -> Iterator[Hit[Key]]:
        present = {token.term for token in clause}
        for at, token in enumerate(clause):
            for phrase, keys in self._index.get(token.term, {}).items():
                possible = phrase.joined == joined and present.issuperset(phrase.terms)
                if possible and (used := phrase.place(clause, at)):
                    yield from (Hit(key, clause, used) for key in keys)
