"""Search as you type, over findings and body sites."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from askdx.consult.parsing.grammar import Grammar
from askdx.consult.parsing.lexicon import Target
from askdx.consult.parsing.tokens import GLUE

_MOST_WORDS = 8
_LEAST_LIKENESS = 75
_PREFIX_SCORE = 0.9
_TYPO_SCORE = 0.85
_LEAST_SCORE = 0.45
_SYNONYM_COST = 0.02
_EXTRA_WORD_COST = 0.03


class SearchIndex:
    def __init__(self, grammar: Grammar, phrases: Mapping[Target, Iterable[str]]) -> None:
        self._grammar = grammar
        self._entries: list[tuple[Target, int, bool]] = []  # its length; whether it is a synonym
        self._holders: dict[str, list[int]] = defaultdict(list)
        for target, texts in phrases.items():
            for rank, text in enumerate(texts):
                words = self._words(text)
                for spelling in {spelling for word in words for spelling in word}:
                    self._holders[spelling].append(len(self._entries))
                self._entries.append((target, len(words), rank > 0))

    def scores(self, text: str) -> dict[Target, float]:
        """From 0 to 1: the share of the query's words that a target's best phrase holds."""
        words = self._words(text)[:_MOST_WORDS]
        totals: dict[int, float] = defaultdict(float)
        for word in words:
            for entry, score in self._holding(*word).items():
                totals[entry] += score / len(words)
        best: dict[Target, float] = {}
        for entry, total in sorted(totals.items()):
            target, length, synonym = self._entries[entry]
            score = total - _EXTRA_WORD_COST * max(length - len(words), 0) - _SYNONYM_COST * synonym
            if score > best.get(target, _LEAST_SCORE):
                best[target] = score
        return best

    def _words(self, text: str) -> list[tuple[str, ...]]:
        """Each word as it is written, then the terms that it stands for."""
        terms: dict[int, list[str]] = defaultdict(list)
        glue = set()
        for token in self._grammar.tokens(text):
            if token.role in GLUE:
                glue.add(token.start)
            else:
                terms[token.start].append(token.term)
        words = self._grammar.words(text)
        weighty = [word for word in words if word.start in terms or word.start not in glue]
        return [(word.term, *terms[word.start]) for word in weighty or words]

    def _holding(self, written: str, *terms: str) -> dict[int, float]:
        from rapidfuzz import fuzz, process

        near = process.extract(
            written, self._holders.keys(), scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS
        )
        likeness = {word: _TYPO_SCORE * ratio / 100 for word, ratio, _ in near}
        likeness |= {word: _PREFIX_SCORE for word in self._holders if word.startswith(written)}
        likeness |= dict.fromkeys(terms[:1], _PREFIX_SCORE) | {written: 1.0}
        return {
            entry: score
            for word, score in sorted(likeness.items(), key=lambda item: item[1])
            for entry in self._holders.get(word, ())
        }
