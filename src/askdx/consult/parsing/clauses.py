"""Tokens into clauses, each made whole with the words that it shares with its neighbours.

"No pain in my chest or arm" becomes "no pain in my chest" and "no pain in arm". After that, a
phrase or a denial never has to look past its own clause.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from askdx.consult.parsing.tokens import (
    DESCRIPTIONS,
    JOINERS,
    NEGATORS,
    PLACES,
    SUBJECTS,
    Role,
    Token,
    content,
    roles,
)

_MOST_SHARED = 8
_NEW_COMPLAINT = (Role.QUALITY, Role.STATE)  # my nose is runny, aches, fever
_LONGEST_ITEM = 3  # content words in one item of a list


@dataclass
class _Clause:
    joiner: Role  # what stands before it
    tokens: list[Token]

    @property
    def shape(self) -> list[Role]:
        return [token.role for token in content(self.tokens) if token.role is not Role.DEGREE]

    def only(self, allowed: frozenset[Role]) -> bool:
        return bool(self.shape) and allowed.issuperset(self.shape)

    def having(self, wanted: frozenset[Role]) -> list[Token]:
        return [token for token in self.tokens if token.role in wanted][-_MOST_SHARED:]

    @property
    def without_places(self) -> list[Token]:
        return self.having(frozenset(Role) - PLACES - {Role.TIME, Role.SINCE})

    @property
    def is_item(self) -> bool:
        """Whether it could be one item of a list, not a statement of its own."""
        own = SUBJECTS | NEGATORS | {Role.IT, Role.WHEN, Role.HARD}
        return 0 < len(self.shape) <= _LONGEST_ITEM and own.isdisjoint(roles(self.tokens))


def clauses(tokens: Sequence[Token]) -> list[list[Token]]:
    parts = _split(tokens)
    for clause, following in reversed(list(pairwise(parts))):
        if following.joiner is not Role.STOP:
            _share_backward(clause, following)
    for previous, clause in pairwise(parts):
        _share_forward(previous, clause)
    return [clause.tokens for clause in parts]


def sentences(tokens: Sequence[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.role is Role.STOP:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _split(tokens: Sequence[Token]) -> list[_Clause]:
    parts = [_Clause(Role.STOP, [])]
    for token in tokens:
        if token.role is Role.ONLY and NEGATORS & roles(parts[-1].tokens[-_MOST_SHARED:]):
            parts.append(_Clause(Role.STOP, []))
        elif token.role not in JOINERS:
            parts[-1].tokens.append(token)
        elif parts[-1].tokens:
            parts.append(_Clause(token.role, []))
        elif parts[-1].joiner is not Role.STOP:
            parts[-1].joiner = token.role  # ", or" is "or"
    merged = parts[:1]
    afterthought = frozenset({Role.ENDED, Role.AGAIN})
    for clause in parts[1:]:
        # "..., on the left" and "... but it is gone" say more about the clause before.
        side = clause.joiner is Role.COMMA and clause.only(frozenset({Role.SIDE}))
        if side or clause.only(afterthought):
            merged[-1].tokens += clause.tokens
        else:
            merged.append(clause)
    return merged


def _share_backward(clause: _Clause, following: _Clause) -> None:
    """Complete the first half of "back and neck pain" or "red, itchy eyes"."""
    in_list = following.joiner is Role.OR and clause.joiner in (Role.COMMA, Role.AND)
    if in_list and _is_listed(clause):
        clause.joiner = Role.OR  # the commas in "no cough, fever or chills" mean "or"
    if not (shape := following.shape) or SUBJECTS & roles(following.tokens):
        return
    if clause.only(PLACES) and shape[0] in PLACES and not following.only(PLACES):
        # In "pain in my chest and arm, neck is stiff" the arm goes with what came before.
        if following.joiner is not Role.COMMA or clause.joiner not in (Role.AND, Role.OR):
            shared = following.without_places
            if Role.BODY not in clause.shape:
                shared = following.having(frozenset({Role.BODY})) + shared
            clause.tokens += shared
    elif clause.only(DESCRIPTIONS) and clause.is_item and shape[0] in DESCRIPTIONS:
        if Role.BODY not in shape:
            return
        first = content(following.tokens)[0]
        # A noun before a comma is a complaint of its own: "rash, sore throat".
        sure = following.joiner is not Role.COMMA or clause.shape[-1] is Role.QUALITY
        if sure and first.start != following.having(PLACES)[0].start:
            clause.tokens += following.having(PLACES)


def _is_listed(clause: _Clause) -> bool:
    # "No fever, coughing yellow or green phlegm" lists colors, not denials.
    timed = roles(clause.tokens) & {Role.TIME, Role.SINCE, Role.DEGREE}
    return clause.is_item and not timed and clause.shape[-1] not in (Role.QUALITY, Role.SIDE)


def _share_forward(previous: _Clause, clause: _Clause) -> None:
    before, present = previous.shape, roles(clause.tokens)
    if not before or not clause.shape:
        return
    joined = clause.joiner is not Role.STOP
    if joined and clause.only(PLACES) and Role.BODY in before and not present & SUBJECTS:
        shared = previous.without_places  # pain in my chest and arm
        if Role.BODY not in present:
            shared += previous.having(frozenset({Role.BODY}))
        clause.tokens[:0] = shared
    elif clause.only(PLACES) and before[0] in NEGATORS and DESCRIPTIONS.issuperset(before[1:]):
        exception = not joined or Role.ONLY in present  # no pain except in my chest
        clause.tokens[:0] = previous.having(DESCRIPTIONS | (set() if exception else NEGATORS))
    elif clause.only(DESCRIPTIONS | NEGATORS) and Role.BODY in before:
        places = previous.having(PLACES)
        compound = places[-1].start == content(previous.tokens)[-1].start
        described = before[-1] in DESCRIPTIONS and not compound
        if clause.joiner is Role.COMMA and (before[-1], clause.shape[0]) == _NEW_COMPLAINT:
            described = False
        only_named = Role.MY in roles(previous.tokens) and DESCRIPTIONS.isdisjoint(before)
        listed = joined and (described or only_named) and not present & SUBJECTS
        if listed or Role.IT in present:  # my knee is red and swollen; it hurts
            clause.tokens[:0] = places
    if clause.is_item:
        clause.tokens[:0] = _scope(previous, clause)


def _scope(previous: _Clause, item: _Clause) -> list[Token]:
    """The negation, doubt or difficulty that reaches from one item of a list into the next."""
    reaching = frozenset() if item.joiner is Role.STOP else frozenset({Role.DENIES})
    if item.joiner is Role.OR:
        reaching = NEGATORS | {Role.DOUBT}
    if item.joiner in (Role.AND, Role.OR) and len(item.shape) == 1:
        reaching |= {Role.HARD}
    if not (leading := previous.having(reaching)):
        return []
    governed = previous.tokens[previous.tokens.index(leading[-1]) + 1 :]
    if len(content(governed)) > _LONGEST_ITEM or roles(governed) & {Role.WHEN, Role.LIKE_THIS}:
        return []
    return leading
