"""Find the table in a file: its sheet, its header, and the rows that are data."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from askdx.data.tables import DELIMITED
from askdx.data.tables.columns import Column, Piece, cleaned, fold
from askdx.data.tables.formats import Sheet, read_sheets
from askdx.data.tables.options import Options
from askdx.data.tables.table import Table, listing, quoted
from askdx.data.tables.text import HEAD_ROWS, IsHeader, find_header
from askdx.data.tables.vocabulary import TOTAL
from askdx.errors import DataError


def load_table(
    path: Path,
    options: Options,
    is_header: IsHeader,
    is_preferred: IsHeader = lambda names: len(names) > 2,
) -> Table:
    """Among several sheets with the expected header, a preferred one wins over the others."""
    sheets = read_sheets(path, options, is_header)
    typed = path.suffix.lower() not in DELIMITED
    tables = {s.name: _below_header(s, is_header, typed) for s in sheets if s.columns}
    if not tables:
        raise DataError(f"{path}: there is no table in it.")
    chosen = list(tables)
    if not options.sheet:
        headers = {name: [c.name for c in table.columns] for name, table in tables.items()}
        fitting = [name for name in tables if is_header(headers[name]) and len(tables[name])]
        chosen = [name for name in fitting if is_preferred(headers[name])] or fitting
        if len(chosen) > 1:
            raise DataError(
                f"{path}: the sheets {listing(chosen)} could each be the table. "
                "Choose with --sheet, which can be repeated to read several as one."
            )
        chosen = chosen or [max(tables, key=lambda name: len(tables[name]))]
    for name in chosen:
        _tidy(tables[name], options)
    table = _stacked([tables[name] for name in chosen])
    if others := [name for name in tables if name not in chosen]:
        table.notes.append(f"Other sheets were not read: {listing(others)}.")
    if not len(table):
        raise DataError(f"{table.title}: there are no rows below the header.")
    return table


def _below_header(sheet: Sheet, is_header: IsHeader, typed: bool) -> Table:
    columns, start, notes = sheet.columns, 0, []
    height = len(columns[0].codes)
    if columns[0].letter:
        head = [[c.cell(row) for c in columns] for row in range(min(height, HEAD_ROWS))]
        _, _, index = find_header(head, is_header)
        names, start = head[index], index + 1
        if start < len(head) and _continues(names, head[start], is_header):
            names = [lower or upper for upper, lower in zip(names, head[start], strict=True)]
            start += 1
        if start > 1:
            notes.append(f"The header ends in row {start}; the data starts below it.")
    else:
        names = cleaned(pl.Series([column.name for column in columns])).to_list()
    columns = [
        replace(column.take(slice(start, None)), name=" ".join(name.split()))
        for column, name in zip(columns, names, strict=True)
    ]
    rows = np.arange(start + 1, height + 1, dtype=np.int32)
    return Table([sheet.source], columns, rows, np.zeros(len(rows), np.int16), typed, notes)


def _continues(upper: list[str], lower: list[str], is_header: IsHeader) -> bool:
    """Whether the lower row names the columns under a heading that spans several."""
    pairs = list(zip(upper, lower, strict=True))
    names = [below for below in lower if below]
    return (
        any(below and not above for above, below in pairs[1:])
        and is_header([above for above, below in pairs if not below])
        and len(set(names)) == len(names)
    )


def _tidy(table: Table, options: Options) -> None:
    table.keep(np.logical_or.reduce([column.codes > 0 for column in table.columns]))
    if unnamed := [c.letter for c in table.columns if not c.name and c.filled]:
        table.notes.append(f"Left out, as it has no name in the header: column {listing(unnamed)}.")
    unwanted = [table.named(name) for name in options.leave_out]
    if unwanted:
        table.notes.append(f"Left out, as asked: {listing((c.name for c in unwanted), 1000)}.")
    table.columns = [c for c in table.columns if c.name and c not in unwanted]
    if not table.columns:
        raise DataError(f"{table.title}: there is no table in it.")

    by_key = defaultdict(list)
    for column in table.columns:
        by_key[fold(column.name)].append(column)
    if twins := [same for same in by_key.values() if len(same) > 1]:
        raise DataError(
            "\n".join(
                f"{table.title}: duplicate header {quoted(same[0].name)} in columns "
                f"{' and '.join(c.letter or quoted(c.name) for c in same[:5])}. Rename one, "
                f"or skip it with --leave-out {same[-1].letter or quoted(same[-1].name)}."
                for same in twins[:10]
            )
        )

    if len(table.columns) > 1:
        repeated = np.ones(len(table), bool)
        for column in table.columns[:3]:
            name = column.name.lower()
            repeated &= column.spread([value.lower() == name for value in column.values])
        table.drop(repeated, "with the header again")
    if len(table):
        first = next((text for column in table.columns if (text := column.cell(-1))), "")
        if TOTAL.fullmatch(fold(first)) and not _is_usual(table, first):
            table.drop(np.arange(len(table)) == len(table) - 1, "of totals")


def _is_usual(table: Table, text: str) -> bool:
    """Whether other rows have the last one's first cell too, as "Total deafness" might."""
    column = next(column for column in table.columns if column.cell(-1) == text)
    return bool(column.counts[column.codes[-1]] > 1)


def _stacked(tables: list[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    firsts: dict[str, Column] = {}
    pieces = defaultdict(list)
    height = 0
    for table in tables:
        for column in table.columns:
            key = fold(column.name)
            firsts.setdefault(key, column)
            pieces[key].append(Piece(height, pl.Series(column.values), column.codes))
        height += len(table)
    return Table(
        [table.title for table in tables],
        [Column.join(c.name, c.letter, pieces[key], height) for key, c in firsts.items()],
        np.concatenate([table.rows for table in tables]),
        np.repeat(np.arange(len(tables)), [len(table) for table in tables]),
        tables[0].typed,
        [f"{table.title}: {note}" for table in tables for note in table.notes],
    )
