"""One phrase, and how loosely its words may stand in a clause and still be that phrase."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from askdx.consult.parsing.grammar import UNSPACED
from askdx.consult.parsing.tokens import (
    DESCRIPTIONS,
    EMPTY,
    GLUE,
    JOINERS,
    NEGATORS,
    PLACES,
    Role,
    Token,
    roles,
)

REACH = 12  # the furthest that two words of a phrase may stand apart
_MOST_STRAYS = 2
_NEVER_NEEDED = JOINERS | {Role.OPENER, Role.THEY}
_UNCOUNTED = EMPTY | NEGATORS | {Role.DEGREE, Role.WHEN}


class Phrase(NamedTuple):
    terms: tuple[str, ...]
    key: str  # its most telling term
    ordered: bool  # its words keep their order
    tight: bool  # nothing of weight may stand between its words
    joined: bool  # it has an "and" or "or", so it spans clauses

    @classmethod
    def of(cls, tokens: Sequence[Token]) -> Self | None:
        """The phrase that these tokens make; None if they say nothing, as "yes" and "no"."""
        words = [token for token in tokens if token.role not in GLUE]
        if all(token.role in NEGATORS for token in words):
            return None
        key = max(words, key=lambda token: (token.role is Role.WORD, len(token.term))).term
        ordered = bool(UNSPACED.match(key))
        if ordered or words[0].start == words[-1].start:
            # With one word left, the small ones carry the meaning: "had a cold", "on edge".
            needed = [token for token in tokens if token.role not in _NEVER_NEEDED]
            ordered, words = ordered or needed != words, needed
        kinds = roles(tokens)
        tight = ordered or bool(kinds & {Role.NOT, Role.HARD})
        terms = tuple(dict.fromkeys(token.term for token in words))
        return cls(terms, key, ordered, tight, joined=bool(kinds & JOINERS))

    def place(self, clause: Sequence[Token], key_at: int) -> list[int] | None:
        """The rising positions of the phrase's words around its key term, if they fit."""
        rank = self.terms.index(self.key)
        found = []
        for index, term in enumerate(self.terms):
            at = _nearest(clause, term, key_at, -1 if index < rank else 1, self.ordered)
            if at is None:
                return None
            found.append(at)
        used = sorted(found)
        if (between := strays(clause, used)) is None or _takes_anothers_side(clause, used):
            return None
        if found != used and (self.ordered or _moved_negation(clause, found, used)):
            return None
        if any(clause[at].role is Role.WHEN for at in used):  # pain in my left side when I cough
            between = [token for token in between if token.role not in PLACES | DESCRIPTIONS]
        elif self.ordered and Role.WHEN in roles(clause[used[0] : used[-1]]):
            return None
        most = _MOST_STRAYS if found == used or _has_body(clause, used) else 1
        return used if len(between) <= (0 if self.tight else most) else None


def strays(clause: Sequence[Token], used: Sequence[int]) -> list[Token] | None:
    """The words of weight between these positions; None if one of them cuts the tie."""
    starts = {clause[at].start for at in used}
    between = [token for token in clause[used[0] : used[-1]] if token.start not in starts]
    kinds = roles(between)
    if kinds & {Role.DOUBT, Role.PERSON}:
        return None
    about_body = _has_body(clause, used)
    uncounted = _UNCOUNTED | {Role.SIDE} if about_body else _UNCOUNTED
    weighty = [token for token in between if token.role not in uncounted]
    if weighty and kinds & {Role.WHEN, *NEGATORS}:
        return None
    if weighty and about_body:
        # In "chest pain with sweaty hands" the pain has its place already.
        taken = used[0] > 0 and clause[used[0] - 1].role is Role.BODY
        if Role.BODY in kinds or (taken and clause[used[0]].role in DESCRIPTIONS):
            return None
    return weighty


def _nearest(
    clause: Sequence[Token], term: str, origin: int, direction: int, one_way: bool
) -> int | None:
    for distance in range(REACH + 1):
        for step in (direction,) if one_way else (direction, -direction):
            at = origin + step * distance
            if 0 <= at < len(clause) and clause[at].term == term:
                return at
    return None


def _moved_negation(clause: Sequence[Token], found: Sequence[int], used: Sequence[int]) -> bool:
    """The words "hungry no fever" do not say "not hungry"."""
    return any(clause[at].role in NEGATORS and at != to for at, to in zip(found, used, strict=True))


def _takes_anothers_side(clause: Sequence[Token], used: Sequence[int]) -> bool:
    """A pain in the side of the chest is no "side pain", nor is "chest and left arm" left chest."""
    kinds = {clause[at].role for at in used} - DESCRIPTIONS
    if kinds == {Role.SIDE}:
        return Role.BODY in roles(clause[max(used[0] - 1, 0) : used[-1] + 4])
    ending = [token.role for token in clause[used[-1] : used[-1] + 2]]
    return Role.BODY in kinds and ending == [Role.SIDE, Role.BODY] and used[-1] - used[-2] > 1


def _has_body(clause: Sequence[Token], used: Sequence[int]) -> bool:
    return any(clause[at].role is Role.BODY for at in used)
