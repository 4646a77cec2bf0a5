"""The red flags: which signs raise each one, and which make it worth asking about.

The rules in builtin/red_flags.json are written in signs, such as `fever` and `stiff_neck`, and so
depend on no language and no model. In a rule, spaces mean "and", `|` means "or" and `!` means
"not": `chest_discomfort sweating|radiating !long`. `2*pale|drowsy|rigors` needs two of the three.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self, TypeAlias

from askdx import builtin

Signs: TypeAlias = frozenset[str]
EMERGENCY, SAME_DAY, ROUTINE, SELF_CARE = "emergency", "same-day", "routine", "self-care"
WARNINGS = (EMERGENCY, SAME_DAY)  # a routine flag only stands in the way of self-care


class Rule(NamedTuple):
    needed: tuple[tuple[int, Signs], ...]  # so many signs from each
    excluded: Signs

    @classmethod
    def parse(cls, text: str) -> Self:
        terms = text.split()
        needed = (term.rpartition("*") for term in terms if term[0] != "!")
        return cls(
            tuple((int(count or 1), frozenset(group.split("|"))) for count, _, group in needed),
            frozenset(term[1:] for term in terms if term[0] == "!"),
        )

    def holds(self, signs: Signs) -> bool:
        for count, group in self.needed:
            if signs.isdisjoint(group) or (count > 1 and len(signs & group) < count):
                return False
        return self.excluded.isdisjoint(signs)


@dataclass(frozen=True, eq=False)
class Flag:
    id: str
    urgency: str
    raised_by: tuple[Rule, ...]
    asked_for: tuple[Rule, ...]
    ask: str | None = None  # also "always", or when the complaint is "unclear"
    sex: str | None = None
    min_age: float = 0
    max_age: float = math.inf
    conclusive: bool = False  # a finding that names it needs no confirming
    in_acute: bool = False  # the `acute` model knows the usual causes

    @classmethod
    def from_json(cls, id: str, data: Mapping[str, Any]) -> Self:
        """A flag is also a sign, which its own phrases give. That sign raises it."""
        fields = dict(data)
        own = " !".join([id, *fields.pop("unless", ())])
        fields["raised_by"] = tuple(map(Rule.parse, [own, *data.get("raised_by", ())]))
        mentioned = f"{id}|{named(id)}"
        fields["asked_for"] = tuple(map(Rule.parse, [mentioned, *data.get("asked_for", ())]))
        return cls(id, **fields)

    def fits(self, age: float | None, sex: str | None) -> bool:
        return (sex is None or self.sex in (None, sex)) and (
            age is None or self.min_age <= age < self.max_age
        )


class Matches(NamedTuple):
    raised: tuple[Flag, ...]
    prompted: tuple[Flag, ...]  # those with the most reasons to be asked come first


def named(flag: str) -> str:
    """The sign for a mere mention, as "stroke" in "my father had a stroke"."""
    return f"{flag}_named"


def rules() -> Any:
    return builtin.table("red_flags")


@cache
def flags() -> Mapping[str, Flag]:
    """All of them by id, the most urgent first."""
    return {id: Flag.from_json(id, data) for id, data in rules()["flags"].items()}


@lru_cache(maxsize=4096)
def matches(signs: Signs) -> Matches:
    signs = _with_implied(signs)
    concerned = {flag for sign in signs for flag in _flags_by_sign().get(sign, ())}
    candidates = [flag for flag in flags().values() if flag in concerned]
    reasons = {flag: sum(rule.holds(signs) for rule in flag.asked_for) for flag in candidates}
    return Matches(
        tuple(flag for flag in candidates if any(rule.holds(signs) for rule in flag.raised_by)),
        tuple(sorted(filter(reasons.__getitem__, candidates), key=lambda flag: -reasons[flag])),
    )


@lru_cache(maxsize=4096)
def is_minor(signs: Signs) -> bool:
    """Whether a complaint with these signs leaves room for self-care."""
    signs = _with_implied(signs)
    return not any(Rule.parse(rule).holds(signs) for rule in rules()["not_minor"])


def _with_implied(signs: Signs) -> Signs:
    implies = rules()["implies"]
    return signs.union(*(implies.get(sign, ()) for sign in signs))


@cache
def _flags_by_sign() -> Mapping[str, list[Flag]]:
    index: dict[str, list[Flag]] = {}
    for flag in flags().values():
        for sign in set().union(*(rule.needed[0][1] for rule in flag.raised_by + flag.asked_for)):
            index.setdefault(sign, []).append(flag)
    return index
