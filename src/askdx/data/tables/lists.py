"""Cells that hold several things: "fever; cough", "head, chest", or a list as code writes it."""

import json
import re
from array import array
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from askdx.data.tables.columns import Column, fold
from askdx.domain.arrays import Bools, Ints, ranges

SEPARATOR = re.compile(r"[\n|;；、]|^\[.*\]$")
_MARKS = re.compile(r"[\n|;；、]")
_COMMA = re.compile("[,，]")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_MOST_COMMAS_IN_A_NAME = 8


@dataclass(frozen=True, eq=False)
class Items:
    """The items of a column's cells, end to end."""

    rows: Ints  # the row that each is in, ascending
    names: Column

    @classmethod
    def of(cls, column: Column, known: Container[str] = ()) -> Self:
        """A comma parts items too, but not within a known name, nor where it seems part of one."""
        items = cls(np.arange(len(column.codes), dtype=np.int32), column)
        items = items._split(lambda text: [text] if known and fold(text) in known else _parts(text))
        marked = any(map(SEPARATOR.search, column.values))
        alone = set(items.names.keys)

        def by_comma(text: str) -> list[str]:
            parts = _between_commas(text, known)
            keys = [fold(part) for part in parts]
            return parts if not marked or all(k in alone or k in known for k in keys) else [text]

        items = items._split(by_comma)
        return replace(items, names=items.names.unified())

    def without(self, dropped: Bools) -> Self:
        names = self.names.without(dropped)
        kept = names.codes > 0
        return type(self)(self.rows[kept], names.take(kept))

    def _split(self, parts_of: Callable[[str], Iterable[str]]) -> Self:
        positions = {"": 0}
        codes, ends = array("i"), array("q")
        for value in self.names.values:
            parts = filter(None, map(str.strip, parts_of(value)))
            codes.extend([positions.setdefault(part, len(positions)) for part in parts])
            ends.append(len(codes))
        lengths = np.diff(ends, prepend=0)
        each = self.names.spread(lengths)
        found = np.asarray(codes)[ranges(self.names.spread(ends - lengths), each)]
        names = replace(self.names, values=list(positions), codes=found)
        return type(self)(np.repeat(self.rows, each), names)


def _parts(text: str) -> list[str]:
    if text[:1] != "[" or text[-1] != "]":
        return _MARKS.split(text)
    if "\\" in text:
        with suppress(ValueError, RecursionError):
            return [str(item) for item in json.loads(text)]
    return [a or b for a, b in _QUOTED.findall(text)] or _COMMA.split(text[1:-1])


def _between_commas(text: str, known: Container[str]) -> list[str]:
    pieces, parts = _COMMA.split(text), []
    while pieces:
        lengths = range(min(len(pieces), _MOST_COMMAS_IN_A_NAME), 1, -1) if known else ()
        length = next((n for n in lengths if fold(",".join(pieces[:n])) in known), 1)
        parts.append(",".join(pieces[:length]))
        del pieces[:length]
    return parts
