"""Cells that hold several things: "fever; cough", "head, chest", or a list as code writes it."""

import json
import re
from array import array
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from askdx.data.tables import limits
from askdx.data.tables.columns import Column, fold
from askdx.data.tables.privacy import looks_personal
from askdx.data.tables.table import Table
from askdx.data.tables.vocabulary import DENIALS, NONE_WORDS, UNSTATED
from askdx.domain.arrays import Bools, Ints, ranges

SEPARATOR = re.compile(r"[\n|;；、]|^\[.*\]$")
_MARKS = re.compile(r"[\n|;；、]")
_COMMA = re.compile(r"[,，](?![^()]{0,80}\))")  # but not within brackets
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

    def of_findings(self, indices: Mapping[str, int]) -> tuple[Ints, Ints]:
        """The row and the index of each item that names a finding."""
        found = self.names.spread(np.array([indices.get(k, -1) for k in self.names.keys], np.int32))
        return self.rows[found >= 0], found[found >= 0]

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


def named_in(column: Column, known: Container[str]) -> Items:
    items = Items.of(column, known)
    return items.without(items.names.where((NONE_WORDS | UNSTATED).__contains__))


def read_lists(
    table: Table, lists: Sequence[Column], denials: Sequence[Column], known: Container[str]
) -> tuple[Items, Items] | None:
    """What is affirmed and what is denied, over the same names; None if it is free text.

    "no fever" is a denial where "fever" is a finding too; "no appetite" stays one of its own.
    """
    if not (parts := [named_in(column, known) for column in (*lists, *denials)]):
        return None
    rows = np.concatenate([part.rows for part in parts])
    order = np.argsort(rows, kind="stable")
    pieces = [(pl.Series(part.names.values), part.names.codes) for part in parts]
    names = Column.join(parts[0].names.name, "", pieces).take(order).unified()
    spellings = dict(zip(names.keys, names.values, strict=True))

    def denied_name(key: str) -> str | None:
        rests = (key.removeprefix(word).strip() for word in DENIALS if key.startswith(word))
        found = (spellings.get(rest, rest) for rest in rests if rest in spellings or rest in known)
        return None if key in known else next(found, None)

    opposites = [denied_name(key) for key in names.keys]
    denied = order >= sum(len(part.rows) for part in parts[: len(lists)])
    denied |= names.spread([bool(name) for name in opposites])
    names = names.rewritten(o or v for o, v in zip(opposites, names.values, strict=True)).unified()
    if len(table) >= 20 and names.share(names.counts == 1) > 0.5:
        table.left_out("it is free text", [column.name for column in (*lists, *denials)])
        return None
    personal = looks_personal(names) & ~names.where(known.__contains__)
    table.left_out("it reads like a remark", names.chosen(personal)[:12])
    names = names.without(personal)
    limits.check(table.title, len(names.values) - 1, limits.MAX_COLUMNS, "findings")
    yes, no = ((names.codes > 0) & (denied == side) for side in (False, True))
    affirmed, negated = (
        Items(rows[order][k], replace(names, codes=names.codes[k])) for k in (yes, no)
    )
    return affirmed, negated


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
