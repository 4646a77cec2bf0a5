"""Columns that name findings: each case's list of them, its denials, and its opening."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from askdx.data.tables import limits
from askdx.data.tables.columns import Column
from askdx.data.tables.lists import Items
from askdx.data.tables.privacy import looks_personal
from askdx.data.tables.table import Table, counted, listing
from askdx.data.tables.vocabulary import DENIALS, NONE_WORDS, PLACEHOLDERS, UNSURE_WORDS

_NAMELESS = NONE_WORDS | PLACEHOLDERS | UNSURE_WORDS


def named_in(column: Column, known: Container[str]) -> Items:
    items = Items.of(column, known)
    return items.without(items.names.where(_NAMELESS.__contains__))


def read_lists(
    table: Table, lists: Sequence[Column], denials: Sequence[Column], known: Container[str]
) -> tuple[Items, Items] | None:
    """What is affirmed and what is denied, over the same names; None if it is free text.

    "no fever" is a denial where "fever" is a finding too; "no appetite" stays one of its own.
    """
    parts = [named_in(column, known) for column in (*lists, *denials)]
    offsets = np.cumsum([0, *(len(part.names.values) for part in parts)])[:-1]
    rows = np.concatenate([part.rows for part in parts])
    order = np.argsort(rows, kind="stable")
    codes = [part.names.codes + offset for part, offset in zip(parts, offsets, strict=True)]
    values = [value for part in parts for value in part.names.values]
    names = replace(parts[0].names, values=values, codes=np.concatenate(codes)[order]).unified()
    denied = order >= sum(len(part.rows) for part in parts[: len(lists)])

    spellings = dict(zip(names.keys, names.values, strict=True))

    def denied_name(key: str) -> str | None:
        rests = (key.removeprefix(word).strip() for word in DENIALS if key.startswith(word))
        found = (spellings.get(rest, rest) for rest in rests if rest in spellings or rest in known)
        return None if key in known else next(found, None)

    opposites = [denied_name(key) for key in names.keys]
    denied |= names.spread([bool(name) for name in opposites])
    names = names.rewritten(o or v for o, v in zip(opposites, names.values, strict=True)).unified()

    title = listing(column.name for column in (*lists, *denials))
    if len(table) >= 20 and names.share(names.counts == 1) > 0.5:
        return None
    if (personal := looks_personal(names) & ~names.where(known.__contains__)).any():
        remarks = names.chosen(personal)
        table.notes.append(
            f"Left out {counted(len(remarks), 'remark')} in {title}: {listing(remarks)}."
        )
        names = names.without(personal)
    limits.check(table.title, len(names.values) - 1, limits.MAX_COLUMNS, "findings")
    affirmed, negated = (
        Items(rows[order][kept], replace(names, codes=names.codes[kept]))
        for kept in ((names.codes > 0) & ~denied, (names.codes > 0) & denied)
    )
    return affirmed, negated
