"""Each file format as columns of text, before anything is known of their meaning."""

import csv
import io
import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import fastexcel
import polars as pl
from xlsxwriter.utility import xl_col_to_name

from askdx.data.tables import SUFFIXES, limits
from askdx.data.tables.columns import Column, Piece, cleaned, factorize, fold
from askdx.data.tables.options import Options
from askdx.errors import DataError, InputError, unknown

DELIMITED, RECORDS = (".csv", ".tsv", ".txt"), (".jsonl", ".ndjson")
WORKBOOKS, PARQUET = (".xlsx", ".xlsm"), (".parquet",)

HEAD_ROWS = 50  # the header is among these

IsHeader: TypeAlias = Callable[[Sequence[str]], bool]
_BLOCK_CHARACTERS, _BLOCK_CELLS = 2**23, 2**22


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
        blocks = _records(path, file) if suffix in RECORDS else delimited(path, file, is_header)
        return [Sheet(str(path), "", _columns(path, blocks, named=suffix in RECORDS))]


def find_header(rows: Sequence[Sequence[str]], is_header: IsHeader) -> tuple[bool, int, int]:
    """Whether a row is the expected header, how many names it has, and its index.

    Without one, the fullest row stands in, so that an error can list the columns.
    """
    widths = [sum(map(bool, row)) for row in rows]
    ranks = [(width > 1 and is_header(row), width) for row, width in zip(rows, widths, strict=True)]
    best = max(ranks, default=(False, 0))
    return *best, ranks.index(best) if ranks else 0


@contextmanager
def decoded(path: Path, binary: IO[bytes], encoding: str | None = None) -> Iterator[IO[str]]:
    """The file as text: in the encoding given, else in Unicode as its first bytes show it."""
    encoding = encoding or json.detect_encoding(binary.read(4))
    binary.seek(0)
    try:
        file = io.TextIOWrapper(binary, encoding)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try cp1252 or gb18030.") from None
    try:
        yield file
    except UnicodeError as error:
        raise DataError(
            f"{path}: the text is not in the encoding {encoding}. Name its own with --encoding "
            "(cp1252 for Western Windows, gb18030 for Chinese), or save it as UTF-8."
        ) from error


def delimited(path: Path, file: IO[str], is_header: IsHeader) -> Iterator[pl.DataFrame]:
    """Blocks of rows from the file's first on, as wide as the header, with its separator."""
    lines = _lines(path, file)
    head = list(islice(lines, HEAD_ROWS))
    candidates = []
    for separator in ",;\t|":
        try:
            rows = list(csv.reader(head, delimiter=separator, skipinitialspace=True))
        except csv.Error:  # the wrong separator can make a cell of a whole line
            continue
        texts = [cleaned(pl.Series(row, dtype=pl.String)).to_list() for row in rows]
        found, names, index = find_header(texts, is_header)
        candidates.append(((found, names), separator, index, len(rows[index]) if rows else 0))
    if not candidates:
        raise DataError(f"{path}: not a table: a cell at its top is far too long.")
    _, separator, header, width = max(candidates, key=lambda candidate: candidate[0])
    limits.check_shape(path, 0, width)

    numbers = separator.join(map(str, range(width))) + "\n"
    done, block = 0, "".join(head)
    while block := block + file.read(_BLOCK_CHARACTERS) + next(lines, ""):
        frame = _well_formed(numbers + block, separator)
        if frame is None:
            rest = chain(io.StringIO(block), lines)
            yield from _as_typed(path, rest, separator, width, header, done)
            return
        yield frame
        done, block = done + len(frame), ""


def _lines(path: Path, file: IO[str]) -> Iterator[str]:
    while line := file.readline(limits.MAX_LINE_CHARACTERS + 1):
        limits.check(path, len(line), limits.MAX_LINE_CHARACTERS, "characters or more in a line")
        yield line


def _well_formed(text: str, separator: str) -> pl.DataFrame | None:
    """Polars is six times as fast as `csv`, but takes no stray quote and names no row."""
    content = text.encode()
    if b'"' in content and f'{separator} "'.encode() in content:
        return None
    try:
        return pl.read_csv(content, separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None


def _as_typed(
    path: Path, lines: Iterable[str], separator: str, width: int, header: int, done: int
) -> Iterator[pl.DataFrame]:
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    rows: list[list[str]] = []
    too_long: list[int] = []
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            done += 1
            if done > header and any(map(str.strip, row[width:])):
                too_long.append(done)
            rows.append(row[:width] + [""] * (width - len(row)))
            if len(rows) * width > _BLOCK_CELLS // 8:
                yield pl.DataFrame(rows, schema, orient="row")
                rows = []
    except csv.Error as error:
        raise DataError(
            f"{path}, row {done + 1}: a quotation mark is not closed where its cell ends "
            f"({error}). Is the file cut off?"
        ) from error
    if too_long:
        raise DataError(
            f"{path}, row {', '.join(map(str, too_long[:10]))}: more cells than the header's "
            f"{width}. A cell that holds {separator!r} needs quotation marks around it."
        )
    yield pl.DataFrame(rows, schema, orient="row")


def _workbook(path: Path, wanted: Sequence[str]) -> list[Sheet]:
    try:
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
            f"{path}: not a readable workbook. Is it cut off, or locked with a password?"
        ) from error
    return sheets


def _parquet(path: Path) -> Iterator[pl.DataFrame]:
    try:
        scan = pl.scan_parquet(path.resolve(), glob=False)
        height, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
        limits.check_shape(path, height, width)
        step = max(1, 4 * _BLOCK_CELLS // max(width, 1))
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
    """One row a line. An object inside a record gives its keys as columns."""
    spellings: dict[str, str] = {}

    @cache
    def column_of(key: str) -> str:
        limits.check_shape(path, 0, len(spellings))
        return spellings.setdefault(fold(key), key)

    def flat(pairs: list[tuple[str, Any]]) -> dict[str, str | None]:
        record: dict[str, str | None] = {}
        for key, value in pairs:
            cells = value if isinstance(value, dict) else {column_of(key): _text(value)}
            if not record.keys().isdisjoint(cells):
                raise ValueError(f"it has {min(record.keys() & cells)!r} twice")
            record.update(cells)
        return record

    decode = json.JSONDecoder(object_pairs_hook=flat, parse_float=str, parse_int=str).decode
    lines = enumerate(_lines(path, file), 1)
    while block := list(islice(lines, 2**12)):
        records = []
        for number, line in block:
            try:
                records.append(decode(line) if line.strip() else {})
                if not isinstance(records[-1], dict):
                    raise ValueError("it is a list or a plain value")
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", error)
                raise DataError(
                    f"{path}, row {number}: each line must be one JSON object ({reason})."
                ) from error
        names = list(spellings.values()) or [""]
        cells = {name: [record.get(name) for record in records] for name in names}
        yield pl.DataFrame(cells, dict.fromkeys(names, pl.String))


def _text(value: object) -> str | None:
    if isinstance(value, list):
        return "|".join(map(str, value)) + "|"
    return None if value is None else str(value)


def _columns(where: object, blocks: Iterable[pl.DataFrame], named: bool) -> list[Column]:
    """A block's columns are called by their names or, if they have none, by their positions."""
    pieces: dict[str, list[Piece]] = defaultdict(list)
    height = 0
    for block in blocks:
        limits.check_shape(where, height + len(block), max(block.width, len(pieces)))
        for cells in block:
            pieces[cells.name].append(Piece(height, *factorize(cells)))
        height += len(block)
    return [
        Column.join(
            *((key, "") if named else ("", xl_col_to_name(int(key)))), pieces.pop(key), height
        )
        for key in list(pieces)
    ]
