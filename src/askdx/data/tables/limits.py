"""How large a table may be. Each limit is checked before the memory for it is taken."""

import re
import zipfile
from pathlib import Path
from typing import IO

from askdx.errors import DataError

MAX_FILE_BYTES = 2**31
MAX_UNPACKED_BYTES = 2**30  # of a workbook
MAX_LINE_CHARACTERS = 2**20
MAX_COLUMNS = 5_000  # and findings, and conditions
MAX_ROWS = 10_000_000
MAX_CELLS = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000  # a workbook's sheet is held whole, blanks included

# A cell with content: an empty one that is only formatted closes at once, with "/>".
_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')


def check(where: object, count: int, most: int, what: str) -> None:
    if count > most:
        raise DataError(f"{where}: too large, with {count:,} {what}. The limit is {most:,}.")


def check_shape(where: object, rows: int, columns: int) -> None:
    check(where, columns, MAX_COLUMNS, "columns")
    check(where, rows, MAX_ROWS, "rows")
    check(where, rows * columns, MAX_CELLS, "cells")


def check_workbook(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check(path, sum(m.file_size for m in members), MAX_UNPACKED_BYTES, "bytes once unpacked")
        for member in members:
            if "worksheets/" in member.filename:
                with archive.open(member) as sheet:
                    _check_extent(path, sheet)


def _check_extent(path: Path, sheet: IO[bytes]) -> None:
    """One stray cell in the far corner makes a small file into billions of cells."""
    rows = columns = 0
    tail = b""
    while block := sheet.read(2**20):
        if cells := _CELL.findall(tail + block):
            letters = max({letters for letters, _ in cells}, key=lambda text: (len(text), text))
            width = sum((code - 64) * 26**power for power, code in enumerate(letters[::-1]))
            rows, columns = max(rows, int(cells[-1][1])), max(columns, width)
            check(path, columns, MAX_COLUMNS, "columns")
            check(path, rows * columns, MAX_SHEET_CELLS, f"cells in a sheet, down to row {rows}")
        tail = block[-200:]
