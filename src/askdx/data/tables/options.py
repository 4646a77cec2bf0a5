"""What a user can say about a table, where it does not speak for itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from askdx.errors import unknown

FINDING_KINDS = ("binary", "single", "multiple", "scale", "measurement")
ROLES = ("list", "denials", "age", "sex", "opening", "split")


@dataclass(frozen=True)
class Options:
    """A column is given by its name or its letter. docs/own-data.md explains each option."""

    sheet: Sequence[str] = ()
    encoding: str | None = None
    decimal: str | None = None
    diagnosis: str | None = None
    leave_out: Sequence[str] = ()
    kinds: Mapping[str, str] = field(default_factory=dict)
    blank: str | None = None
    yes: Sequence[str] = ()
    no: Sequence[str] = ()
    unsure: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("sheet", "leave_out", "yes", "no", "unsure"):
            if isinstance(one := getattr(self, name), str):
                object.__setattr__(self, name, (one,))
        for what, value, valid in (
            ("decimal mark", self.decimal, (".", ",")),
            ("meaning of a blank", self.blank, ("no", "not-asked")),
            *(("kind", kind, FINDING_KINDS + ROLES) for kind in self.kinds.values()),
        ):
            if value is not None and value not in valid:
                raise unknown(what, value, valid)
