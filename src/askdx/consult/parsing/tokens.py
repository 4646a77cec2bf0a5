"""Words as the parser sees them: a term, the part it plays, and where it stands in the text."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import NamedTuple


class Role(StrEnum):
    """The part that a word plays. A language's grammar lists the words of each role."""

    WORD = auto()  # whatever the grammar does not list
    BODY = auto()  # chest, knee
    SIDE = auto()  # left, upper
    STATE = auto()  # pain, swelling
    QUALITY = auto()  # red, sharp
    DEGREE = auto()  # very, mild
    LIGHT = auto()  # notice, sign: hardly changes what is said
    LINK = auto()  # the, in, have
    IT = auto()  # it, they
    ME = auto()  # I
    MY = auto()  # my
    THEY = auto()  # he, she
    PERSON = auto()  # son, wife
    NOT = auto()
    WITHOUT = auto()
    DENIES = auto()  # a negation that covers the whole list after it
    OPENER = auto()  # the first half of a negation in two parts, as French "ne"
    CLOSER = auto()  # a word that negates only after an opener, as French "plus"
    HARD = auto()  # cannot, difficulty: sounds negative but states a symptom
    LIKE_THIS = auto()  # never had a pain like this
    DOUBT = auto()  # not sure if
    PAST = auto()  # used to, as a child
    ENDED = auto()  # is gone
    AGAIN = auto()  # came back
    SINCE = auto()  # since, started
    TIME = auto()  # at night, three days
    WHEN = auto()  # when, after: what follows is a circumstance
    ONLY = auto()  # just: ends a negation, as in "no pain just swelling"
    AND = auto()
    OR = auto()
    COMMA = auto()
    STOP = auto()  # a full stop, but


JOINERS = frozenset({Role.AND, Role.OR, Role.COMMA, Role.STOP})
NEGATORS = frozenset({Role.NOT, Role.WITHOUT, Role.DENIES})
PLACES = frozenset({Role.BODY, Role.SIDE})
DESCRIPTIONS = frozenset({Role.STATE, Role.QUALITY})
SUBJECTS = frozenset({Role.ME, Role.THEY})
# A phrase matches with or without these.
GLUE = (
    frozenset({Role.LINK, Role.IT, Role.MY, Role.ONLY, Role.OPENER, Role.CLOSER})
    | SUBJECTS
    | JOINERS
)
# These name no complaint of their own.
EMPTY = GLUE | {Role.LIGHT, Role.SINCE, Role.TIME, Role.LIKE_THIS}


class Token(NamedTuple):
    """One written word can give several tokens with the same span: "headache" is head + pain."""

    term: str
    role: Role
    start: int
    end: int


def content(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.role not in EMPTY]


def roles(tokens: Iterable[Token]) -> set[Role]:
    return {token.role for token in tokens}
