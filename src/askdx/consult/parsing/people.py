"""Whose symptoms a text is about."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from askdx.consult.parsing.selection import Found
from askdx.consult.parsing.tokens import Role, Token
from askdx.domain.catalog import Catalog

_WRITER = "writer"


def about_the_patient(hits: list[Found], tokens: Sequence[Token], catalog: Catalog) -> list[Found]:
    """Drop what is said of other people.

    The patient is whoever has the most symptoms: the writer in "I cough, my wife has a fever", the
    son in "my son has a fever".
    """
    starts, people = _subjects(tokens)
    owners = [people[bisect_right(starts, hit.start) - 1] for hit in hits]
    symptoms = Counter(
        owner
        for owner, _ in dict.fromkeys(
            (owner, id(hit.clause))
            for owner, hit in zip(owners, hits, strict=True)
            if not catalog.finding(hit.key.finding).antecedent and not hit.negated
        )
    )
    patient = max(symptoms, key=lambda who: (symptoms[who], who == _WRITER), default=_WRITER)
    named = {token.start for token in tokens if token.role is Role.PERSON}  # as in family history
    return [
        hit
        for owner, hit in zip(owners, hits, strict=True)
        if owner in (patient, _WRITER) or any(token.start in named for token in hit.tokens)
    ]


def _subjects(tokens: Sequence[Token]) -> tuple[list[int], list[str]]:
    """Where in the text the subject changes, and to whom."""
    starts, people, other = [0], [_WRITER], _WRITER
    for at, token in enumerate(tokens):
        if token.role is Role.PERSON:
            if any(t.role is Role.LINK for t in tokens[max(at - 2, 0) : at - 1]):
                continue  # "caught it from my son" changes nothing
            other = token.term
        elif token.role not in (Role.ME, Role.MY, Role.THEY):
            continue
        starts.append(token.start)
        people.append(other if token.role in (Role.PERSON, Role.THEY) else _WRITER)
    return starts, people
