"""An agent's settings: a frozen dataclass, with presets and checked overrides."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, ClassVar, Self, TypeVar

from askdx.domain.dataset import Dataset
from askdx.errors import InputError, unknown

PRESETS = ("compact", "paper")
SMALL_DATA, FEW_CONDITIONS = 5000, 20  # small data has fewer training cases, and no more conditions
T = TypeVar("T")


def split_setting(text: str) -> tuple[str, str]:
    """The name and the value in "key=value"."""
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"A setting is written key=value, not {text!r}.")
    return name.strip().replace("-", "_"), value.strip()


def bounded(default: T, **bounds: float) -> T:
    """A field whose overrides must keep Pydantic's bounds: ge, gt, le, lt."""
    finite = {"allow_inf_nan": False} if isinstance(default, float) else {}
    return field(default=default, metadata=bounds | finite)


def _is_small(data: Dataset) -> bool:
    few = len(data.train) < SMALL_DATA and len(data.catalog.conditions) <= FEW_CONDITIONS
    return few and not data.synthetic


@dataclass(frozen=True)
class Settings:
    """The fields' defaults are the `compact` preset. Values are JSON scalars, or tuples of them."""

    paper: ClassVar[Mapping[str, Any]] = {}  # where the published settings differ
    small: ClassVar[Mapping[str, Any]] = {}  # where `compact` differs on small data
    # For older model files: the settings that are gone, and the values of those that they lack.
    retired: ClassVar[tuple[str, ...]] = ()
    earlier: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def configure(
        cls,
        preset: str = "compact",
        overrides: Mapping[str, Any] | None = None,
        data: Dataset | None = None,
    ) -> Self:
        """A preset with some values changed. They may be text, as typed on a command line."""
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        is_small = data is not None and _is_small(data)
        values = dict(cls.paper if preset == "paper" else cls.small if is_small else {})
        if not overrides:
            return cls(**values)

        from pydantic import TypeAdapter, ValidationError

        defaults = {setting.name: setting.default for setting in fields(cls)}
        for name, value in overrides.items():
            if name not in defaults:
                raise unknown("setting", name, defaults, listed=len(defaults))
            is_list = isinstance(defaults[name], tuple) and isinstance(value, str)
            values[name] = value.strip("[]() ").replace(",", " ").split() if is_list else value
        try:
            return TypeAdapter(cls).validate_python(values)
        except ValidationError as error:
            problem = error.errors()[0]
            if not problem["loc"]:  # settings that do not go together, in their class's own words
                raise InputError(str(problem["ctx"]["error"])) from None
            where = f"{problem['loc'][0]}={problem['input']!r}"
            raise InputError(f"Bad {where}: {problem['msg']}.") from None

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        values = {
            k: tuple(v) if isinstance(v, list) else v for k, v in {**cls.earlier, **data}.items()
        }
        return cls(**{name: values[name] for name in values if name not in cls.retired})

    def to_json(self) -> dict[str, Any]:
        values: dict[str, Any] = json.loads(json.dumps(asdict(self)))
        return values
