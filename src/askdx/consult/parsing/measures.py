"""The figures in a complaint: body temperature, and how long it has lasted."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from askdx.consult.parsing.grammar import Grammar
from askdx.consult.parsing.tokens import JOINERS, Role, Token, roles

FEVER_FROM_C = 38.0
NORMAL_BELOW_C = 37.5
_PLAUSIBLE_C = (33.0, 44.0)
_NUMBER = re.compile(r"([0-9]{1,4})(?:[.,°]([0-9]+))?")
_CUE_REACH = 8
_YEAR = 365.0


class Measure(NamedTuple):
    value: float
    start: int


class Measures:
    def __init__(self, grammar: Grammar) -> None:
        def table(name: str) -> dict[str, float]:
            words = grammar.rules["durations"][name]
            return {grammar.terms(word)[0]: value for word, value in words.items()}

        def terms(section: str, name: str) -> frozenset[str]:
            return frozenset(grammar.terms(grammar.rules[section][name]))

        self._units, self._counts, self._moments = map(table, ("units", "counts", "moments"))
        self._ago = terms("durations", "ago")
        self._not_before = terms("durations", "not_before")
        self._not_after = terms("durations", "not_after")
        self._degrees = terms("temperatures", "units")
        self._cues = terms("temperatures", "cues")
        self._gauges = terms("temperatures", "gauges")
        self._not_body_heat = terms("temperatures", "not_near")
        self._counted = terms("temperatures", "not_before") | self._units.keys()
        self._past = grammar.terms(grammar.rules["roles"]["past"])[0]
        self._fever = grammar.tokens(grammar.rules["temperatures"]["fever"])
        self._no_fever = grammar.tokens(grammar.rules["not"]) + self._fever

    def temperatures(self, tokens: list[Token]) -> tuple[list[Token], list[Measure]]:
        """The readings in °C, and the tokens with each reading put as "fever" or "no fever"."""
        readings = []
        replaced: dict[int, list[Token]] = {}
        for at, token in enumerate(tokens):
            if (celsius := self._celsius(tokens, at)) is None:
                continue
            readings.append(Measure(celsius, token.start))
            end = at + 1
            while end < len(tokens) and tokens[end].term in self._degrees:
                replaced[end] = []
                end += 1
            # "Temperature" alone means a fever; beside a figure it only says what was measured.
            for near in range(max(at - _CUE_REACH, 0), min(end + 3, len(tokens))):
                if tokens[near].term in self._gauges:
                    replaced[near] = []
            replaced[at] = [
                word._replace(start=token.start, end=tokens[end - 1].end)
                for word in self._in_words(celsius)
            ]
        return [new for at, old in enumerate(tokens) for new in replaced.get(at, [old])], readings

    def durations(self, tokens: list[Token]) -> tuple[list[Token], list[Measure]]:
        """The durations in days, and the tokens with their words in the role of time."""
        tokens, durations = list(tokens), []
        for at, token in enumerate(tokens):
            if token.term in self._moments:
                durations.append(Measure(self._moments[token.term], token.start))
                if token.role is Role.WORD:
                    tokens[at] = token._replace(role=Role.TIME)
            elif token.term in self._units:
                first, count = self._count(tokens, at)
                before, after = tokens[max(first - 3, 0) : first], tokens[at + 1 : at + 3]
                counted = first < at - 1 or tokens[first].role is not Role.LINK  # not "20 a day"
                days = (count or 2) * self._units[token.term]  # "for days" is at least two
                tokens[first : at + 1] = [
                    t._replace(role=Role.TIME) for t in tokens[first : at + 1]
                ]
                if not self._is_duration(before, after, counted and count is not None):
                    continue
                around = (*before, *after[:1])
                if days >= _YEAR and any(near.term in self._ago for near in around):
                    tokens[at] = token._replace(term=self._past, role=Role.PAST)
                elif days >= _YEAR and not any(near.role is Role.SINCE for near in before):
                    continue  # an age
                durations.append(Measure(round(days, 4), token.start))
        return tokens, durations

    def _in_words(self, celsius: float) -> list[Token]:
        if celsius >= FEVER_FROM_C:
            return self._fever
        stop = Token(".", Role.STOP, 0, 0)  # so that this "no" denies nothing else
        return [stop, *self._no_fever, stop] if celsius < NORMAL_BELOW_C else []

    def _celsius(self, tokens: Sequence[Token], at: int) -> float | None:
        value = _number(tokens[at])
        if value is None:
            return None
        celsius = value if value <= _PLAUSIBLE_C[1] else round((value - 32) / 1.8, 2)
        following = tokens[at + 1].term if at + 1 < len(tokens) else ""
        if not _PLAUSIBLE_C[0] <= celsius <= _PLAUSIBLE_C[1] or following in self._counted:
            return None
        before = _until(tokens[max(at - _CUE_REACH, 0) : at][::-1], {Role.STOP, Role.COMMA})
        after = _until(tokens[at + 1 : at + 5], JOINERS)
        near = [token.term for token in (*before[:3], *after)]
        if not self._not_body_heat.isdisjoint(near):
            return None
        subject = next((t for t in before if t.role in (Role.ME, Role.THEY, Role.PERSON)), None)
        cued = any(token.term in self._cues for token in (*before, *after[:2]))
        if following in self._degrees or (value % 1 and Role.WORD not in roles(after[:1])):
            return celsius
        # In "fever and I am 40", the figure belongs to the person.
        if subject and not any(t.term in self._cues for t in _until(before, {subject.role})):
            return celsius if any(token.term in self._cues for token in after[:2]) else None
        return celsius if cued else None

    def _count(self, tokens: Sequence[Token], unit: int) -> tuple[int, float | None]:
        """Where the count before a unit starts, and its value: the largest of "2 or 3"."""
        first, values = unit, []
        for at in range(unit - 1, max(unit - 6, -1), -1):
            token = tokens[at]
            if (value := _number(token) or self._counts.get(token.term)) is not None:
                first = at
                values.append(value)
            elif token.role not in (Role.LINK, Role.OR) or first - at > 1:
                break
        return first, min(values) if values and min(values) < 1 else max(values, default=None)

    def _is_duration(self, before: list[Token], after: list[Token], counted: bool) -> bool:
        if any(token.term in self._not_before for token in _until(after, JOINERS)):
            return False
        if any(token.term in self._not_after for token in _until(before[::-1], JOINERS)[:2]):
            return False
        return counted or any(
            token.role is Role.SINCE or token.term in self._ago for token in before[-2:] + after[:1]
        )


def _number(token: Token) -> float | None:
    match = _NUMBER.fullmatch(token.term)
    return float(f"{match[1]}.{match[2] or 0}") if match else None


def _until(tokens: Sequence[Token], ends: frozenset[Role] | set[Role]) -> Sequence[Token]:
    end = next((at for at, token in enumerate(tokens) if token.role in ends), len(tokens))
    return tokens[:end]
