"""What a person is asked, and what they have said, in their own language."""

from dataclasses import dataclass
from typing import Any, Self

from askdx.domain.catalog import Kind
from askdx.domain.transcript import Source


@dataclass(frozen=True)
class Option:
    id: str
    text: str
    region: str | None = None  # a body site's region, by name


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    kind: Kind
    options: tuple[Option, ...] = ()  # a scale's are its integers, in order
    low: str = ""  # what the two ends of a scale mean
    high: str = ""
    why: str = ""
    condition: str | None = None  # the id of the one that `why` names
    selected: tuple[str, ...] = ()  # options that were already told, to show as chosen
    source: Source = Source.ASKED  # of its answer; SCREENING if it is asked for safety
    number: int = 1
    progress: float = 0.0  # an estimate, from 0 to 1, that never falls

    def but(self, **changes: Any) -> Self:
        """A changed copy. Every turn makes two, and `dataclasses.replace` is much slower."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), **changes)
        return copy


@dataclass(frozen=True)
class Statement:
    """One thing that the person affirmed, denied or could not say."""

    id: str  # a finding's, or a screening question's
    text: str
    present: bool | None
    options: tuple[str, ...] = ()  # the options that it is about, by id
