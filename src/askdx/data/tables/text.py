"""Text files: their characters, their separator, and their rows a block at a time."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, TypeAlias

import polars as pl

from askdx.data.tables import limits
from askdx.data.tables.columns import fold
from askdx.data.tables.vocabulary import TOTAL
from askdx.errors import DataError, InputError

HEAD_ROWS = 50  # the header is among these
IsHeader: TypeAlias = Callable[[Sequence[str]], bool]
_BLOCK_CHARACTERS, _BLOCK_CELLS = 2**23, 2**19
_FOOTER_CELLS = 2  # as in "Exported by, reception"


def find_header(rows: Sequence[Sequence[str]], is_header: IsHeader) -> tuple[bool, int, int]:
    """Whether a row is the expected header, how many names it has, and its index.

    Without one, the fullest row stands in, so that an error can list the columns.
    """
    widths = [sum(map(bool, row)) for row in rows]
    fullest = sorted(range(len(rows)), key=lambda index: -widths[index])
    fitting = (i for i in fullest if widths[i] > 1 and is_header(rows[i]))
    found = next((i for i in fitting if not _is_a_case(rows, widths, i)), None)
    index = fullest[0] if found is None else found
    return found is not None, widths[index], index


def _is_a_case(rows: Sequence[Sequence[str]], widths: Sequence[int], index: int) -> bool:
    """Whether a row lies below one nearly as wide, and has a cell that other rows have too.

    A case with "No diagnosis" would pass for a header, and its cells for findings' names.
    """
    if max(widths[:index], default=0) < max(0.75 * widths[index], 2):
        return False
    others = set(map(tuple, rows)) - {tuple(rows[index])}
    return any(
        sum(row[at : at + 1] == (cell,) for row in others) > 1
        for at, cell in enumerate(rows[index])
        if cell
    )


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


def lines_of(path: Path, file: IO[str]) -> Iterator[str]:
    while line := file.readline(limits.MAX_LINE_CHARACTERS + 1):
        limits.check(path, len(line), limits.MAX_LINE_CHARACTERS, "characters or more in a line")
        yield line


class Delimited:
    """Blocks of rows from the file's first on, as wide as the header and parted as it is."""

    def __init__(self, path: Path, file: IO[str], is_header: IsHeader) -> None:
        self.path, self.file, self.lines = path, file, lines_of(path, file)
        self.head = list(islice(self.lines, HEAD_ROWS))
        readings = {}
        for separator in ",;\t|":
            with suppress(csv.Error):  # the wrong separator can make one cell of a whole line
                rows = csv.reader(self.head, delimiter=separator, skipinitialspace=True)
                readings[separator] = [[cell.strip() for cell in row] for row in rows] or [[]]
        if not readings:
            raise DataError(f"{path}: not a table: a cell at its top is far too long.")
        limits.check_shape(path, 0, max(len(row) for rows in readings.values() for row in rows))
        headers = {mark: find_header(rows, is_header) for mark, rows in readings.items()}
        self.separator = max(headers, key=lambda mark: headers[mark][:2])
        self.header = headers[self.separator][2]  # its row's index
        self.names, *below = readings[self.separator][self.header :]
        self.is_rectangle = {len(row) for row in below[:-1] if row} == {len(self.names)}

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """The columns are called by their positions."""
        positions = self.separator.join(map(str, range(len(self.names)))) + "\n"
        done, start = 0, "".join(self.head)
        while any(parts := (start, self.file.read(_BLOCK_CHARACTERS), next(self.lines, ""))):
            frame = self._well_formed("".join((positions, *parts)).encode())
            if frame is None:
                yield from self._as_typed(chain(io.StringIO("".join(parts)), self.lines), done)
                return
            done, start = done + len(frame), ""
            self._check_end(parts[2] or "".join(parts), done)
            yield frame

    def _check_end(self, text: str, row: int) -> None:
        """A last line that stops short, where the first ones are all whole, was cut off."""
        line, width = text.rpartition("\n")[2], len(self.names)
        if line.count('"') % 2 or not self.is_rectangle:
            return
        cells = re.sub('"[^"]*"', "", line).split(self.separator)
        if _FOOTER_CELLS < len(cells) < width and not TOTAL.match(fold(line.strip('"'))):
            raise DataError(
                f"{self.path}, row {row}: the file ends after {len(cells)} of the row's {width} "
                "cells. Is it cut off? If it is whole, end it with a line break."
            )

    def _well_formed(self, content: bytes) -> pl.DataFrame | None:
        """Polars is six times as fast as `csv`, but takes no stray quote and names no row."""
        try:
            frame = pl.read_csv(content, separator=self.separator, infer_schema=False)
        except pl.exceptions.PolarsError:
            return None
        if b'"' in content and any(cells.str.starts_with(' "').any() for cells in frame):
            return None
        return frame

    def _as_typed(self, lines: Iterable[str], done: int) -> Iterator[pl.DataFrame]:
        width = len(self.names)
        schema = dict.fromkeys(map(str, range(width)), pl.String)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        rows: list[list[str]] = []
        too_long: list[int] = []
        try:
            for row in reader:
                done += 1
                if done > self.header and any(map(str.strip, row[width:])):
                    too_long.append(done)
                rows.append(row[:width] + [""] * (width - len(row)))
                if len(rows) * width > _BLOCK_CELLS:
                    yield pl.DataFrame(rows, schema, orient="row")
                    rows = []
        except csv.Error as error:
            raise DataError(
                f"{self.path}, row {done + 1}: a quotation mark is not closed where its cell ends "
                f"({error}). Is the file cut off?"
            ) from error
        if too_long:
            raise DataError(
                f"{self.path}, row {', '.join(map(str, too_long[:10]))}: more cells than the "
                f"header's {width}. A cell that holds {self.separator!r} needs quotation marks."
            )
        yield pl.DataFrame(rows, schema, orient="row")
