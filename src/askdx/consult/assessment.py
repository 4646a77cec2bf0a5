"""What an interview concludes."""

from dataclasses import dataclass

from askdx.consult.questions import Statement


@dataclass(frozen=True)
class RankedCondition:
    id: str
    name: str
    probability: float
    urgency: str | None = None
    icd10: str | None = None
    # The answers for and against it, strongest first. Only leading conditions have them.
    supporting: tuple[Statement, ...] = ()
    opposing: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class RedFlag:
    id: str
    urgency: str  # "emergency" or "same-day"
    name: str
    reason: str
    action: str  # first aid, or what to watch for; may be empty

    def __str__(self) -> str:
        return f"{self.name}. {self.reason}"


@dataclass(frozen=True)
class Assessment:
    conditions: tuple[RankedCondition, ...]  # all of them, likeliest first
    # Those fit to show a person: none when out of scope, or when an emergency cut things short.
    likely: tuple[RankedCondition, ...]
    differential: tuple[RankedCondition, ...]  # a doctor's list; `probability` is the share
    urgency: str | None  # None if the model has no means to tell
    headline: str  # the advice in a few words
    advice: str
    grounds: tuple[str, ...]  # why this urgency, a sentence each
    red_flags: tuple[RedFlag, ...]  # most urgent first
    out_of_scope: bool
    scope_note: str  # says so in words; empty when in scope
    suggested_model: str | None  # a model that covers more, when this one is out of scope
    disclaimer: str
