"""Where one person stands on each red flag, and which flags to ask about next."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from askdx.consult.entries import Told
from askdx.consult.red_flags import EMERGENCY, Flag, Signs, flags, matches, named, rules
from askdx.consult.signs import FindingSigns, affirmed, age_signs

MOST_OPTIONS = 8


class Screening:
    def __init__(
        self, told: Told, findings: FindingSigns, age: float | None, sex: str | None
    ) -> None:
        self.told, self._age, self._sex = told, age, sex
        written = told.signs or {}
        context = age_signs(age)
        if told.duration == "months":
            context |= {"long"}
        self._first = context.union(written, findings.opening)
        self.signs = affirmed(told.flags) | findings.present | context | affirmed(written)
        # The flags that were not denied when the agent asked about them as findings.
        self.doubted = flags().keys() & findings.doubted
        self._all = self.signs.union(written, map(named, self.doubted))
        # A finding such as "vomiting blood" is the flag itself, whatever was answered before.
        stated = affirmed(told.flags).union(_conclusive() & findings.present)
        self.confirmed = [flags()[id] for id in stated]

    @property
    def ends_interview(self) -> bool:
        return any(flag.urgency == EMERGENCY for flag in self.confirmed)

    @cached_property
    def raised(self) -> list[Flag]:
        """The confirmed flags, and those that the signs point to and nobody denied."""
        said = self.told.flags
        found = {*self.confirmed}
        found.update(f for f in matches(self.signs).raised if said.get(f.id) is not False)
        found.update(f for f in matches(self._all).raised if said.get(f.id, False) is None)
        return [flag for flag in flags().values() if flag in found]

    @property
    def contradicted(self) -> list[Flag]:
        """The denied flags that the findings add up to all the same."""
        said = self.told.flags
        denied = [flag for flag in matches(self.signs).raised if said.get(flag.id) is False]
        # What the complaint alone raised, the person has seen and unticked.
        unticked = matches(affirmed(self.told.signs or {}) | age_signs(self._age)).raised
        return [flag for flag in denied if flag not in unticked]

    @property
    def is_plain_cold(self) -> bool:
        """Whether the complaint names a cold's symptom, and nothing else has come up."""
        cold = rules()["cold"]
        others = self._all - age_signs(self._age) - {*cold["needs"], *cold["allows"]}
        return not (others or (self.told.signs or {}).keys().isdisjoint(cold["needs"]))

    def unsettled(self, urgency: str) -> list[Flag]:
        """The flags that fit the complaint, and were not asked or got "don't know"."""
        return [
            flag
            for flag in self._fitting(matches(self._all).prompted, [urgency])
            if self.told.flags.get(flag.id) is None
        ]

    def pressing(self) -> list[Flag]:
        """The emergencies to ask about before the agent asks anything more."""
        wanted = [*matches(self._all).raised, *matches(self._first).prompted]
        return self._due(wanted, [EMERGENCY], self._opened_unclearly)

    def closing(self, urgencies: Sequence[str], hints: Signs, broadly: bool) -> list[Flag]:
        """The flags of these urgencies that all the answers, and some hints, leave to ask."""
        found = matches(self._all)
        unclear = broadly or self._opened_unclearly or _is_unclear(self._all)
        return self._due(
            [*found.raised, *found.prompted, *matches(hints).prompted], urgencies, unclear
        )

    @property
    def _opened_unclearly(self) -> bool:
        return self.told.signs is not None and _is_unclear(self._first)

    def _due(self, prompted: list[Flag], urgencies: Sequence[str], unclear: bool) -> list[Flag]:
        wanted = [*prompted, *_asked("always"), *(_asked("unclear") if unclear else ())]
        unasked = [f for f in wanted if f.id not in self.told.flags and f not in self.confirmed]
        return self._fitting(dict.fromkeys(unasked), urgencies)

    def _fitting(self, candidates: Iterable[Flag], urgencies: Sequence[str]) -> list[Flag]:
        return [f for f in candidates if f.urgency in urgencies and f.fits(self._age, self._sex)]


def question_count(due: Sequence[Flag]) -> int:
    return -(-len(due) // MOST_OPTIONS)


def first_group(due: Sequence[Flag]) -> Sequence[Flag]:
    """The first of as few questions as possible, of even length."""
    return due[: -(-len(due) // question_count(due))]


@cache
def _asked(occasion: str) -> tuple[Flag, ...]:
    return tuple(flag for flag in flags().values() if flag.ask == occasion)


@cache
def _conclusive() -> Signs:
    return frozenset(id for id, flag in flags().items() if flag.conclusive)


def _is_unclear(signs: Signs) -> bool:
    """Whether nothing shows what kind of trouble it is."""
    return signs.issubset(rules()["vague"])
