"""The entries of a transcript that belong to the consultation, not to the catalog.

    screen:stroke+seizure   red flags, asked together; answered as a multiple choice
    screen:stroke           one red flag; True, False and None answer it too
    screen:duration         hours, days, weeks or months
    screen:intensity        mild, moderate or severe
    screen:signs            what the complaint said: {sign: True, or None if in doubt}

An id names the flags that were offered, so a transcript needs nothing else to be understood.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache

from askdx import builtin
from askdx.consult.parsing import parser_for
from askdx.consult.red_flags import Signs, flags, matches, named, rules
from askdx.consult.signs import affirmed, age_signs, is_fresh, own_language, reader_for
from askdx.domain.arrays import NO, NOT_ASKED, UNSURE, YES
from askdx.domain.catalog import Catalog, Finding, Kind
from askdx.domain.transcript import Entry, Reply, Source, encode
from askdx.errors import InputError, unknown

PREFIX = "screen:"
SIGNS, DURATION, INTENSITY = f"{PREFIX}signs", f"{PREFIX}duration", f"{PREFIX}intensity"

_DAYS_BELOW = {"hours": 1, "days": 7, "weeks": 22, "months": float("inf")}
_LASTING = ("weeks", "months")
_CHOICES = {DURATION: tuple(_DAYS_BELOW), INTENSITY: ("mild", "moderate", "severe")}
_MEANING = {YES: True, NO: False, UNSURE: None}


@dataclass
class Told:
    """All that these entries say. A later answer replaces an earlier one.

    "Don't know" takes back a denial, and nothing else.
    """

    flags: dict[str, bool | None] = field(default_factory=dict)
    signs: Mapping[str, bool | None] | None = None  # None if no complaint was written
    choices: dict[str, str | None] = field(default_factory=dict)  # duration and intensity

    def add(self, entry: Entry) -> None:
        """An unknown id, or a reply of the wrong kind, raises an InputError and adds nothing."""
        if entry.id == SIGNS:
            self.signs = {**(self.signs or {}), **_checked_signs(entry.reply)}
        elif entry.id in _CHOICES:
            chosen = next((id for id, said in replies(entry).items() if said), None)
            self.choices[entry.id] = chosen or self.choices.get(entry.id)
        else:
            for id, said in replies(entry).items():
                self.flags[id] = (self.flags.get(id) or None) if said is None else said

    @property
    def duration(self) -> str | None:
        """That of the whole trouble. An old symptom does not make a new one less urgent."""
        chosen = self.choices.get(DURATION)
        return None if chosen in _LASTING and is_fresh(self.signs or ()) else chosen

    def entries(self) -> list[Entry]:
        """One entry for each flag and each choice, as it stands now."""
        said: dict[str, Reply] = {flags_id([id]): reply for id, reply in self.flags.items()}
        return [Entry(id, reply) for id, reply in (said | self.choices).items()]


def is_own(id: str, findings: Collection[str]) -> bool:
    """Whether an id is the consultation's, as opposed to the catalog's. Others are refused."""
    if isinstance(id, str):
        if id in findings:
            return False
        if id.startswith(PREFIX):
            return True
    raise unknown("finding", id, findings)


def flags_id(ids: Iterable[str]) -> str:
    return PREFIX + "+".join(ids)


@lru_cache(maxsize=1024)
def own_finding(id: str) -> Finding:
    """One of the consultation's questions, described as a catalog would describe it."""
    if id in _CHOICES:
        return Finding(id, Kind.SINGLE, _CHOICES[id])
    options = tuple(id.removeprefix(PREFIX).split("+"))
    for option in options:
        if option not in flags():
            raise unknown("red flag", option, flags())
    if len(set(options)) < len(options):
        raise InputError(f"{id[:80]!r} names a red flag twice.")
    return Finding(id, Kind.MULTIPLE, options)


def replies(entry: Entry) -> dict[str, bool | None]:
    """What the answer to one of the consultation's questions says of each option."""
    finding, reply = own_finding(entry.id), entry.reply
    if finding.kind is Kind.MULTIPLE:
        if isinstance(reply, list | tuple) and not reply:  # by far the commonest
            return dict.fromkeys(finding.options, False)
        if isinstance(reply, bool) and len(finding.options) == 1:
            return {finding.options[0]: reply}
    codes = zip(finding.options, encode(finding, reply).tolist(), strict=True)
    return {option: _MEANING[code] for option, code in codes if code != NOT_ASKED}


def opening_entries(
    catalog: Catalog, complaint: str, *, age: float | None = None, language: str = "en"
) -> tuple[Entry, ...]:
    """What a complaint says: its findings, red flags, duration and signs. Its text is not kept."""
    parsed = parser_for(catalog, language).parse(complaint)
    signs = reader_for(own_language(catalog, language)).read(complaint)
    said: dict[str, Reply] = dict(parsed.findings)
    said |= dict.fromkeys(raised_flags(signs, age), True)
    if (days := parsed.duration_days) is not None:
        duration = next(id for id, limit in _DAYS_BELOW.items() if days < limit)
        # The signs go by the shortest duration. Where the text has a short one too, it is asked.
        if duration not in _LASTING or "several_days" in signs or is_fresh(signs):
            said[DURATION] = duration
    said[SIGNS] = signs
    return tuple(Entry(id, reply, Source.OPENING) for id, reply in said.items())


def raised_flags(signs: Mapping[str, bool | None], age: float | None) -> list[str]:
    """The entry ids of the red flags that a text's signs raise at this age."""
    return [flags_id([flag.id]) for flag in matches(affirmed(signs) | age_signs(age)).raised]


def _checked_signs(reply: Reply) -> Mapping[str, bool | None]:
    if not isinstance(reply, Mapping) or not all(v is True or v is None for v in reply.values()):
        raise InputError(f"The answer to {SIGNS!r} must map signs to true or none.")
    if strangers := reply.keys() - _known_signs():
        raise unknown("sign", next(iter(strangers)), _known_signs())
    return reply


@cache
def _known_signs() -> Signs:
    worded = builtin.section(builtin.languages()[0], "red_flags")["signs"]
    return frozenset(worded).union(flags(), map(named, flags()), *rules()["measured"].values())
