"""Each file format as columns of text, before anything is known of their meaning."""

import json
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import fastexcel
import polars as pl
from xlsxwriter.utility import xl_col_to_name

from askdx.data.tables import PARQUET, RECORDS, SUFFIXES, WORKBOOKS, limits
from askdx.data.tables.columns import Column, Piece, factorize, fold
from askdx.data.tables.options import Options
from askdx.data.tables.text import Delimited, IsHeader, decoded, lines_of
from askdx.errors import DataError, InputError, unknown

_BLOCK_CELLS = 2**24


class Sheet(NamedTuple):
    source: str
    name: str
    columns: list[Column]  # unnamed where the header is still one of the rows


def read_sheets(path: Path, options: Options, is_header: IsHeader) -> list[Sheet]:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise DataError(f"{path}: not a table. Save it as one of {', '.join(SUFFIXES)}.")
    if not path.is_file():
        raise DataError(f"{path}: there is no such file.")
    if not path.stat().st_size:
        raise DataError(f"{path}: the file is empty.")
    limits.check(path, path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
    if suffix in WORKBOOKS:
        return _workbook(path, options.sheet)
    if options.sheet:
        raise InputError(f"{path} has no sheets: --sheet is for workbooks.")
    if suffix in PARQUET:
        return [Sheet(str(path), "", _columns(path, _parquet(path), named=True))]
    with path.open("rb") as binary, decoded(path, binary, options.encoding) as file:
        blocks = _records(path, file) if suffix in RECORDS else Delimited(path, file, is_header)
        return [Sheet(str(path), "", _columns(path, blocks, named=suffix in RECORDS))]


def _workbook(path: Path, wanted: Sequence[str]) -> list[Sheet]:
    try:
        if path.suffix.lower() != ".xls":  # which is no zip, and has at most 256 columns
            limits.check_workbook(path)
        book = fastexcel.read_excel(path)
        names = {fold(name): name for name in book.sheet_names}
        if missing := [name for name in wanted if fold(name) not in names]:
            raise DataError(f"{path}: {unknown('sheet', missing[0], book.sheet_names)}")
        sheets = []
        for name in dict.fromkeys(names[fold(name)] for name in wanted) or book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.width and (wanted or sheet.visible == "visible"):
                frame = sheet.to_polars()
                frame.columns = [str(column.absolute_index) for column in sheet.selected_columns]
                source = f"{path}, sheet {name!r}"
                sheets.append(Sheet(source, name, _columns(source, [frame], named=False)))
    except (zipfile.BadZipFile, zlib.error, EOFError, fastexcel.FastExcelError) as error:
        raise DataError(
            f"{path}: not a readable workbook. Is it cut off, too large, or locked with a password?"
        ) from error
    return sheets


def _parquet(path: Path) -> Iterator[pl.DataFrame]:
    try:
        scan = pl.scan_parquet(path.resolve(), glob=False)
        height, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
        limits.check_shape(path, height, width)
        step = max(1, _BLOCK_CELLS // max(width, 1))
        for start in range(0, height, step):
            yield pl.DataFrame(list(_as_text(scan.slice(start, step).collect())))
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise DataError(f"{path}: not a readable Parquet file: {reason}.") from error


def _as_text(columns: Iterable[pl.Series]) -> Iterator[pl.Series]:
    for column in columns:
        if column.dtype == pl.Struct:
            yield from _as_text(column.struct.unnest())
        elif column.dtype == pl.List:
            yield column.cast(pl.List(pl.String)).list.join("|") + "|"
        elif column.dtype == pl.Duration:
            yield (column.dt.total_seconds() / 3600).cast(pl.String) + " hours"
        else:
            yield column.cast(pl.String)


def _records(path: Path, file: IO[str]) -> Iterator[pl.DataFrame]:
    """One row a line. Keys that differ only in letter case are one column."""
    spellings: dict[str, str] = {}
    lines = enumerate(lines_of(path, file), 1)
    while block := list(islice(lines, 2**12)):
        columns: dict[str, pl.Series] = {}
        for key, cells in _by_key(path, [_record(path, *line) for line in block]):
            name = spellings.setdefault(fold(key), key)
            if (twin := columns.get(name)) is not None:
                if len(both := (twin.is_not_null() & cells.is_not_null()).arg_true()):
                    raise DataError(f"{path}, row {block[both[0]][0]}: it has {name!r} twice.")
                cells = cells.fill_null(twin)
            columns[name] = cells
        yield pl.DataFrame(columns or {"": [""] * len(block)})


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError(f"it has {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} twice")
    return record


_JSON = json.JSONDecoder(object_pairs_hook=_without_twins, parse_float=str, parse_int=str)


def _record(path: Path, number: int, line: str) -> dict[str, Any]:
    try:
        if not isinstance(record := {} if line.isspace() else _JSON.decode(line), dict):
            raise ValueError("it is a list or a plain value")
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", error)
        raise DataError(
            f"{path}, row {number}: each line must be one JSON object ({reason})."
        ) from error
    return record


def _by_key(path: Path, records: list[dict[str, Any]]) -> Iterator[tuple[str, pl.Series]]:
    """An object inside a record gives its own keys."""
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_shape(path, 0, len(keys))
    for key in keys:
        cells = [record.get(key) for record in records]
        types = set(map(type, cells)) - {str, type(None)}
        if dict in types:
            yield from _by_key(path, [cell if isinstance(cell, dict) else {} for cell in cells])
        if types:
            cells = list(map(_text, cells))
        if dict not in types or any(cells):
            yield key, pl.Series(cells, dtype=pl.String)


def _text(value: object) -> str | None:
    if isinstance(value, list):
        return "|".join(map(str, value)) + "|"
    return None if value is None or isinstance(value, dict) else str(value)


def _columns(where: object, blocks: Iterable[pl.DataFrame], named: bool) -> list[Column]:
    """A block's columns are called by their names or, if they have none, by their positions."""
    pieces: dict[str, list[Piece]] = defaultdict(list)
    height = 0
    for block in blocks:
        limits.check_shape(where, height + len(block), max(block.width, len(pieces)))
        for cells in block:
            pieces[cells.name].append(Piece(height, *factorize(cells)))
        height += len(block)
    if named:
        return [Column.join(name, "", pieces.pop(name), height) for name in list(pieces)]
    return [Column.join("", xl_col_to_name(int(n)), pieces.pop(n), height) for n in list(pieces)]
