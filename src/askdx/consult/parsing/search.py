"""Search as you type, over findings and body sites."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from askdx.consult.parsing.grammar import Grammar
from askdx.consult.parsing.lexicon import Target
from askdx.consult.parsing.tokens import GLUE, roles

_MOST_WORDS = 8
_LEAST_LIKENESS = 75
_PREFIX_SCORE = 0.97
_WHOLE = 0.999
_TYPO_SCORE = 0.85
_LEAST_SCORE = 0.45
_SYNONYM_COST = 0.1  # for a part of a synonym: "head" should not lead to "head spinning" first
_EXTRA_WORD_COST = 0.03
_OPTION_COST = 0.035  # a symptom comes before a body site of the same name


class SearchIndex:
    def __init__(self, grammar: Grammar, phrases: Mapping[Target, Iterable[str]]) -> None:
        """A target's first phrase is its name."""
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
            extra = max(length - len(words), 0)
            partial = synonym and (extra > 0 or total < _WHOLE)
            score = total - _EXTRA_WORD_COST * extra - _SYNONYM_COST * partial
            score -= _OPTION_COST * bool(target.option)
            if score > best.get(target, _LEAST_SCORE):
                best[target] = score
        return best

    def _words(self, text: str) -> list[tuple[str, str]]:
        """Each word as it is written, and the term that it stands for."""
        tokens = self._grammar.tokens(text)
        parts = Counter(token.start for token in tokens)  # "nosebleed" does not stand for "nose"
        terms = {token.start: token.term for token in tokens if parts[token.start] == 1}
        words = self._grammar.words(text)
        weighty = [word for word in words if not roles(self._grammar.analyse([word])) <= GLUE]
        return [(word.term, terms.get(word.start, word.term)) for word in weighty or words]

    def _holding(self, written: str, term: str) -> dict[int, float]:
        from rapidfuzz import fuzz, process

        near = process.extract(
            written, self._holders.keys(), scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS
        )
        likeness = {word: _TYPO_SCORE * ratio / 100 for word, ratio, _ in near}
        likeness |= {word: _PREFIX_SCORE for word in self._holders if word.startswith(written)}
        likeness |= {term: _PREFIX_SCORE, written: 1.0}
        return {
            entry: score
            for word, score in sorted(likeness.items(), key=lambda item: item[1])
            for entry in self._holders.get(word, ())
        }
