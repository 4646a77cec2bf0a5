"""Text into tokens, by the rules in a language's `grammar` section."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from threading import Lock

from Stemmer import Stemmer

from askdx import builtin
from askdx.consult.parsing.tokens import GLUE, NEGATORS, Role, Token

# Chinese and Japanese are written without spaces, so each character is a word.
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_LETTER = r"[^\W\d_\u3040-\u30ff\u3400-\u9fff]"
_WORD = re.compile(
    rf"(?:{_LETTER}[\u0300-\u036f]*)+|\d+(?:[.,°]\d{{1,2}}(?!\d))?|{UNSPACED.pattern}"
    r"|/ ?10\b|(?<=\s)[-–—]+(?=\s)|[.,;!?&+/()°\n—，。；！？、℃℉]"
)
_ACCENT = re.compile("[\u0300-\u036f]")
_SHORTEST_STEM = 3
_NEGATION_WIDTH = 5  # how far "plus" may stand from "ne"


def fold(text: str) -> str:
    """Lower case without accents, since people type both ways."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("œ", "oe")


class Rewrites:
    """Replaces runs of terms, the longest first."""

    def __init__(self, rules: Iterable[tuple[Sequence[str], Sequence[Token]]]) -> None:
        self._rules: dict[str, list[tuple[list[str], Sequence[Token]]]] = {}
        for old, new in sorted(rules, key=lambda rule: -len(rule[0])):
            self._rules.setdefault(old[0], []).append((list(old), new))

    def __call__(self, tokens: list[Token]) -> list[Token]:
        terms = [token.term for token in tokens]
        if self._rules.keys().isdisjoint(terms):
            return tokens
        rewritten: list[Token] = []
        at = 0
        while at < len(tokens):
            for old, new in self._rules.get(terms[at], ()):
                if terms[at : at + len(old)] == old:
                    start, end = tokens[at].start, tokens[at + len(old) - 1].end
                    rewritten += [Token(token.term, token.role, start, end) for token in new]
                    at += len(old)
                    break
            else:
                rewritten.append(tokens[at])
                at += 1
        return rewritten


class Grammar:
    """Brings the many ways to say a thing to one: "my tummy aches" is my + belly + pain."""

    def __init__(self, language: str) -> None:
        self.rules = builtin.section(language, "grammar")
        self.vocabulary: set[str] = set()  # every word that the rules spell out
        parts = (builtin.table("grammar"), self.rules)
        listed = {
            word: Role(role)
            for part in parts
            for role, words in part["roles"].items()
            for word in self._learn(words)
        }
        self._uninflected = {word for word, role in listed.items() if role in GLUE | NEGATORS}
        self._uninflected.update(self._learn(self.rules["uninflected"]))
        self._stemmer, self._stemming = Stemmer(self.rules["stemmer"]), Lock()
        self.stem = lru_cache(maxsize=1 << 14)(self._stem)
        self._roles = {self.stem(word): role for word, role in listed.items()}
        self._respell = Rewrites(
            (old, [Token(word, Role.WORD, 0, 0) for word in new])
            for old, new in self._pairs(self.rules["spellings"])
        )
        self._unify = Rewrites(
            (self._terms(self._inflected(old)), self._plain(new))
            for part in parts
            for old, new in self._pairs(part["same"])
        )

    def words(self, text: str) -> list[Token]:
        """The words as they are written, but for case and accents."""
        homographs = self.rules["homographs"]
        return [
            Token(homographs.get(word[0].lower()) or fold(word[0]), Role.WORD, *word.span())
            for word in _WORD.finditer(text)
        ]

    def tokens(self, text: str) -> list[Token]:
        return self.analyse(self.words(text))

    def analyse(self, words: list[Token]) -> list[Token]:
        stems = [self._token(word.term, word.start, word.end) for word in self._respell(words)]
        tokens = self._unify(stems)
        for at, token in enumerate(tokens):
            if token.role is Role.CLOSER and _is_open(tokens[max(at - _NEGATION_WIDTH, 0) : at]):
                tokens[at] = self._token(self.rules["not"], token.start, token.end)
        return tokens

    def terms(self, text: str) -> tuple[str, ...]:
        return self._terms(self.tokens(text))

    def _stem(self, word: str) -> str:
        if word in self._uninflected or not word.isalpha():
            return word
        # The stemmer would take "alcoholic" for "alcohol", and "sinusitis" for "sinus".
        for whole in (word, word.removesuffix("s")):
            if whole.endswith(tuple(self.rules["kept_endings"])):
                return whole
        with self._stemming:  # a stemmer keeps state, and a server has threads
            stem: str = self._stemmer.stemWord(word)
        # It also expects accents. Without them it leaves "enflee" one letter past "enfle".
        for ending in self.rules["silent_endings"]:
            if len(stem) - len(ending) >= _SHORTEST_STEM:
                stem = stem.removesuffix(ending)
        return word if stem in self._uninflected else stem  # "noted" is no form of "not"

    def _token(self, word: str, start: int = 0, end: int = 0) -> Token:
        term = self.stem(word)
        return Token(term, self._roles.get(term, Role.WORD), start, end)

    def _plain(self, words: Iterable[str]) -> list[Token]:
        return [self._token(word) for word in words]

    def _inflected(self, words: Iterable[str]) -> list[Token]:
        respelled = self._respell([Token(word, Role.WORD, 0, 0) for word in words])
        return self._plain(self._terms(respelled))

    def _learn(self, text: str) -> list[str]:
        words = [fold(word) for word in text.split(" ") if word]
        self.vocabulary.update(words)
        return words

    def _pairs(self, table: Mapping[str, str]) -> Iterator[tuple[list[str], list[str]]]:
        """Each old form of {"new": "old|other old"}, with and without its apostrophes."""
        for new, olds in table.items():
            replacement = self._learn(new)
            for old in dict.fromkeys(olds.split("|") + olds.replace("'", "").split("|")):
                words = list(self._terms(self.words(old)))
                self.vocabulary.update(words)
                yield words, replacement

    @staticmethod
    def _terms(tokens: Iterable[Token]) -> tuple[str, ...]:
        return tuple(token.term for token in tokens)


@cache
def grammar_of(language: str) -> Grammar:
    return Grammar(language)


def _is_open(before: Sequence[Token]) -> bool:
    """Whether these tokens end in the first half of a negation, still waiting for its second."""
    for token in reversed(before):
        if token.role is Role.OPENER:
            return True
        if token.role in NEGATORS | {Role.HARD, Role.STOP, Role.COMMA}:
            return False
    return False
