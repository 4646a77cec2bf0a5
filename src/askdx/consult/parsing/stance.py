"""Whether a clause affirms or denies the words that were found in it.

To deny what a sick person reported is the worst mistake, so a negation counts only where nothing
of weight stands between it and the words: "no sign of fever", but not "nothing helps the fever".
"""

from collections.abc import Sequence
from enum import StrEnum, auto

from askdx.consult.parsing.tokens import (
    DESCRIPTIONS,
    EMPTY,
    GLUE,
    NEGATORS,
    PLACES,
    SUBJECTS,
    Role,
    Token,
    content,
    roles,
)

_REACH = 10
_TRANSPARENT = (GLUE | {Role.LIGHT}) - SUBJECTS
_QUALIFIERS = PLACES | DESCRIPTIONS | {Role.DEGREE, Role.TIME, Role.PAST}


class Stance(StrEnum):
    AFFIRMED = auto()
    DENIED = auto()
    PARTLY_DENIED = auto()  # "no severe pain" and "no pain when I rest" leave other pain open
    DOUBTED = auto()  # not sure if I have a fever
    ENDED = auto()  # the fever is gone
    PAST = auto()  # I had a cough last year


def stance(clause: Sequence[Token], used: Sequence[int]) -> Stance:
    """What the clause says about its tokens at these rising positions."""
    first, last = used[0], used[-1]
    before, after = clause[max(first - _REACH, 0) : first], clause[last + 1 : last + 1 + _REACH]
    if _is_doubted(before):
        return Stance.DOUBTED
    for at in range(last - 1, max(first - _REACH, 0) - 1, -1):
        negates = clause[at].role in NEGATORS and at not in used and not _is_cancelled(clause, at)
        if negates and (denial := _denial(clause, at, used)):
            return _weakened(denial, [clause[index] for index in used], after)
    if after and after[0].role is Role.NOT and not _is_cancelled(clause, last + 1):
        opened = Role.OPENER in roles(before[-3:])  # je ne tousse pas
        if opened or roles(after[1:]) <= GLUE | {Role.LIGHT}:  # fever: no
            return Stance.PARTLY_DENIED if content(after[1:]) else Stance.DENIED
    if [token.role for token in content(after)] == [Role.ENDED]:
        return Stance.ENDED
    around = roles((*before, *after))
    if Role.PAST in around and around.isdisjoint({Role.SINCE, Role.AGAIN, Role.LIKE_THIS}):
        return Stance.PAST
    return Stance.AFFIRMED


def _is_doubted(before: Sequence[Token]) -> bool:
    weighty = [token for token in before if token.role not in EMPTY | _QUALIFIERS]
    return bool(weighty) and weighty[-1].role is Role.DOUBT


def _is_cancelled(clause: Sequence[Token], negator: int) -> bool:
    """As in "never had a headache this bad" and "can't walk without pain"."""
    if Role.LIKE_THIS in roles(clause[negator + 1 : negator + 1 + _REACH]):
        return True
    earlier = roles(clause[max(negator - _REACH, 0) : negator])
    return clause[negator].role is Role.WITHOUT and bool(earlier & {Role.NOT, Role.HARD})


def _denial(clause: Sequence[Token], negator: int, used: Sequence[int]) -> Stance | None:
    passed: set[Role] = set()
    for at in range(negator + 1, used[-1] + 1):
        role = clause[at].role
        if at in used:
            if Role.BODY in passed and passed & DESCRIPTIONS:
                return None  # "no runny nose sore throat" has had its denial
            return Stance.PARTLY_DENIED if passed else Stance.DENIED
        if role in _QUALIFIERS:
            passed.add(role)
        elif role not in _TRANSPARENT:
            break
    return None


def _weakened(denial: Stance, words: Sequence[Token], after: Sequence[Token]) -> Stance:
    following = [token.role for token in content(after)]
    if Role.DOUBT in following:  # "never had chest pain before" may mean "until now"
        return Stance.DOUBTED
    if Role.TIME in roles(after) and Role.SINCE not in roles(after):  # no fever yesterday
        return Stance.DOUBTED
    if not following or following[0] in NEGATORS:
        return denial
    placeless = roles(content(words)) <= DESCRIPTIONS  # no pain in the spleen
    narrowed = Role.WHEN in following or following[0] in (Role.DEGREE, Role.QUALITY, Role.SIDE)
    return Stance.PARTLY_DENIED if placeless or narrowed else denial
