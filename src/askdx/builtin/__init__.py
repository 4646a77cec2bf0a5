"""The data that ships with askdx: the fitted default model, triage rules and languages."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from askdx.errors import unknown

FOLDER = Path(__file__).parent


@cache
def table(name: str) -> Any:
    """A JSON file of this package, such as "acute" or "general/facts". Shared: do not change it."""
    return json.loads((FOLDER / f"{name}.json").read_bytes())


@cache
def languages() -> tuple[str, ...]:
    """The codes of the languages that askdx speaks, English first."""
    codes = (path.stem for path in (FOLDER / "languages").glob("*.json"))
    return tuple(sorted(codes, key=lambda code: (code != "en", code)))


def section(language: str, name: str) -> Any:
    """One section of a language's file, such as "acute" or "red_flags"."""
    if language not in languages():
        raise unknown("language", language, languages())
    return table(f"languages/{language}")[name]
