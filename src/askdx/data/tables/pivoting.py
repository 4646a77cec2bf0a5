"""A table with a row for each finding of a visit, turned into one with a row for each visit."""

from dataclasses import replace

import numpy as np
import polars as pl

from askdx.data.tables import headers
from askdx.data.tables.columns import Column, Piece, factorize
from askdx.data.tables.lists import SEPARATOR
from askdx.data.tables.table import Table, counted, listing, quoted
from askdx.data.tables.yes_no import YesNo
from askdx.domain.arrays import NO, YES, Bools, Ints

_FEWEST_ROWS_A_VISIT = 1.2
_MOST_LISTS = 0.1  # the share of rows that may name several findings all the same
_MOST_REPEATS = 0.05  # the share of rows that may name a finding which their visit has already


def pivot(table: Table, diagnosis: Column, yes_no: YesNo) -> None:
    """Join the rows that agree in identifiers, dates, age, sex and diagnosis, if any do."""
    named = [c for c in table.columns if headers.role_of(c.name) == "list" and not yes_no.fits(c)]
    if len(named) != 1 or named[0].share(named[0].where(SEPARATOR.search)) > _MOST_LISTS:
        return
    names = named[0]
    keys = [c for c in table.columns if c is diagnosis or _tells_visits_apart(c)]
    if not any(headers.why_no_finding(c.name) == headers.IDENTIFIER for c in keys):
        return
    visit = _numbered(keys)
    first = np.unique(visit, return_index=True)[1]
    repeats = 1 - (_numbered([*keys, names]).max() + 1) / len(table)
    if len(table) < _FEWEST_ROWS_A_VISIT * len(first) or repeats > _MOST_REPEATS:
        return

    answer = next((c for c in table.columns if c not in keys and _is_answer(c, yes_no)), None)
    said = answer.spread(yes_no.codes(answer)) if answer else np.full(len(table), YES)
    columns = [_listed(names, visit, said == YES)]
    if (said == NO).any():
        columns.append(replace(_listed(names, visit, said == NO), name="denied"))
    varying = []
    for column in table.columns:
        if column not in (names, answer):
            stated = np.zeros(len(first), column.codes.dtype)
            np.maximum.at(stated, visit, column.codes)  # a blank gives way
            if column in keys or ((column.codes == stated[visit]) | (column.codes == 0)).all():
                columns.append(replace(column, codes=stated).take(slice(None)))
            else:
                varying.append(column)
    if sum(map(yes_no.fits, varying)) > 1:  # findings in columns, so these are repeat visits
        return

    whether = f", and {quoted(answer.name)} says whether it is there" if answer else ""
    table.notes.append(
        f"Each row is one finding{whether}. Rows that agree in {listing(c.name for c in keys)} "
        f"are one case: {len(table):,} rows make {counted(len(first), 'case')}."
    )
    if unanswered := int(np.isin(said, (YES, NO), invert=True).sum()):
        table.notes.append(f"Left out {counted(unanswered, 'row')} with neither yes nor no.")
    if varying:
        differing = listing((column.name for column in varying), 1000)
        table.notes.append(f"Left out, as it differs within a case: {differing}.")
    table.columns, table.rows, table.source = columns, table.rows[first], table.source[first]


def _tells_visits_apart(column: Column) -> bool:
    """A row's own number does not, nor does a cell that is filled in only once a visit."""
    kind = headers.why_no_finding(column.name)
    about_visit = kind in (headers.IDENTIFIER, headers.DATE) and not headers.role_of(column.name)
    about_patient = headers.role_of(column.name) in ("age", "sex", "split")
    mostly_filled = column.filled > 0.9 * len(column.codes)
    return (about_visit or about_patient) and mostly_filled and column.counts.max() > 1


def _is_answer(column: Column, yes_no: YesNo) -> bool:
    return headers.names_answer(column.name) and column.filled > 0 and yes_no.fits(column)


def _numbered(columns: list[Column]) -> Ints:
    """The same number for rows that agree in these columns, counted in order of appearance."""
    rows = np.stack([column.unified().codes for column in columns], axis=1)
    _, first, numbers = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    in_order: Ints = np.argsort(np.argsort(first))[numbers.ravel()]
    return in_order


def _listed(names: Column, visit: Ints, chosen: Bools) -> Column:
    """Each visit's chosen names in one cell."""
    texts = pl.Series(names.values).gather(names.codes * chosen)
    by_visit = pl.DataFrame({"visit": visit, "name": texts}).group_by("visit", maintain_order=True)
    cells = by_visit.agg(pl.col("name").str.join("|") + "|")["name"]
    return Column.join(names.name, names.letter, [Piece(0, *factorize(cells))], len(cells))
