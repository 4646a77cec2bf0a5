"""DDXPlus's patient files, read a block at a time so that a million cases take little memory."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from askdx.data.tables import limits
from askdx.data.tables.columns import factorize, fold
from askdx.data.tables.text import Delimited, decoded
from askdx.domain.arrays import MAX_AGE, NO, YES, Array, Codes, Floats, Ints
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog, Kind
from askdx.errors import DataError, unknown

_COLUMNS = ("AGE", "SEX", "PATHOLOGY", "INITIAL_EVIDENCE", "EVIDENCES", "DIFFERENTIAL_DIAGNOSIS")
_SEXES = {"F": 0, "M": 1, "female": 0, "male": 1}
_NO_SLOT = -1  # a multiple choice's default


def read_patients(path: Path | None, catalog: Catalog, encoding: str | None = None) -> Cases:
    """The cases of a CSV file or of a zip that holds one; none without a file."""
    if path is None:
        nothing = np.zeros((0, catalog.slots.count), np.int8)
        return Cases.of(np.zeros(0, np.int32), nothing, nothing.astype(bool))
    limits.check(path, path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
    try:
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            if path.suffix == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                largest = max(archive.infolist(), key=lambda member: member.file_size)
                limits.check(path, largest.file_size, limits.MAX_FILE_BYTES, "bytes once unpacked")
                file = stack.enter_context(archive.open(largest))
            text = stack.enter_context(decoded(path, file, encoding))
            parts = [_Block(path, catalog, table).cases() for table in _tables(path, text)]
    except (zipfile.BadZipFile, zlib.error, EOFError, pl.exceptions.PolarsError) as error:
        reason = str(error).partition("\n")[0]
        raise DataError(f"{path}: cut off, or not a DDXPlus patient file: {reason}.") from error
    if not sum(map(len, parts)):
        raise DataError(f"{path}: there are no cases in it.")
    return Cases.join(parts)


def _tables(path: Path, file: IO[str]) -> Iterator[pl.DataFrame]:
    """Blocks of cases, as text, with each one's row number in the column `row`."""
    blocks = Delimited(path, file, lambda names: "PATHOLOGY" in map(str.upper, names))
    names = [name.upper().replace(" ", "_") for name in blocks.names]
    if wrong := [name for name in _COLUMNS if names.count(name) != 1]:
        count = "more than one" if wrong[0] in names else "no"
        raise DataError(f"{path}: there is {count} column {wrong[0]}.")
    columns = {name: pl.nth(names.index(name)).fill_null("").str.strip_chars() for name in _COLUMNS}
    done = 0
    for block in blocks:
        limits.check(path, done, limits.MAX_ROWS, "rows or more")
        table = block.select(**columns)
        filled = pl.any_horizontal(pl.col(_COLUMNS) != "")
        yield table.with_row_index("row", done + 1).filter(
            filled, pl.col("row") > blocks.header + 1
        )
        done += len(block)


class _Block:
    def __init__(self, path: Path, catalog: Catalog, table: pl.DataFrame) -> None:
        self.path, self.catalog, self.table = path, catalog, table
        self.everyone = np.arange(len(table))

    def cases(self) -> Cases:
        catalog, table = self.catalog, self.table
        age = self._numbers(table["AGE"], self.everyone, "age", MAX_AGE)
        sex = self._look_up(table["SEX"], self.everyone, _SEXES, "sex")
        answers, differential = self._answers(), self._differential()
        condition = self._look_up(
            table["PATHOLOGY"], self.everyone, catalog.condition_indices, "condition"
        )
        binary = {
            finding.id: catalog.slots.start[index]
            for index, finding in enumerate(catalog.findings)
            if finding.kind is Kind.BINARY
        }
        initial = self._look_up(
            table["INITIAL_EVIDENCE"], self.everyone, binary, "initial evidence"
        )
        opening = np.zeros(answers.shape, bool)
        opening[self.everyone, initial] = True
        answers[self.everyone, initial] = YES
        return Cases.of(condition, answers, opening, age, sex, differential)

    def _answers(self) -> Codes:
        layout = self.catalog.slots
        rows, items = self._items("EVIDENCES", ",")
        slots = self._look_up(items, rows, _evidence_slots(self.catalog), "evidence")
        rows, slots = rows[slots != _NO_SLOT], slots[slots != _NO_SLOT]
        answers = np.tile(layout.blank, (len(self.table), 1))
        # A listed option takes the default's place.
        default = np.full(len(layout.start), -1)
        default[layout.finding[~layout.positive]] = np.flatnonzero(~layout.positive)
        replaced = default[layout.finding[slots]]
        answers[rows[replaced >= 0], replaced[replaced >= 0]] = NO
        answers[rows, slots] = YES
        return answers

    def _differential(self) -> Floats:
        rows, pairs = self._items("DIFFERENTIAL_DIAGNOSIS", "],")
        names, shares = pairs.str.splitn(",", 2).struct.unnest()
        conditions = self._look_up(names, rows, self.catalog.condition_indices, "condition")
        differential = np.zeros((len(self.table), len(self.catalog.conditions)), np.float32)
        differential[rows, conditions] = self._numbers(
            shares.str.strip_chars(" ]"), rows, "share", 1
        )
        return differential

    def _items(self, column: str, separator: str) -> tuple[Ints, pl.Series]:
        """The items of a column of Python lists, end to end, and the row of each."""
        cells = self.table[column]
        if len(broken := (~(cells.str.starts_with("[") & cells.str.ends_with("]"))).arg_true()):
            raise self._error(broken[0], f"{column} is not a list. Is the file cut off?")
        lists = cells.str.split(separator)
        return np.repeat(self.everyone, lists.list.len().to_numpy()), lists.explode()

    def _look_up(self, names: pl.Series, rows: Ints, known: Mapping[str, int], what: str) -> Array:
        """Each name's number. The few distinct spellings are unquoted, not the many cells."""
        spellings, codes = factorize(names)
        numbers = np.zeros(len(spellings), np.int32)
        folded: dict[str, int] = {}
        for code, spelling in enumerate(spellings):
            name = spelling.strip("[]'\" \xa0")
            if name not in known:
                folded = folded or {fold(key): number for key, number in known.items()}
                if fold(name) not in folded:
                    error = unknown(what, name, known)
                    raise self._error(rows[np.argmax(codes == code)], str(error))
            numbers[code] = known[name] if name in known else folded[fold(name)]
        found: Array = numbers.take(codes)
        return found

    def _numbers(self, texts: pl.Series, rows: Ints, what: str, most: float) -> Floats:
        numbers = texts.cast(pl.Float32, strict=False).to_numpy()
        if len(wrong := np.flatnonzero(~((numbers >= 0) & (numbers <= most)))):
            raise self._error(rows[wrong[0]], f"Impossible {what} {texts[int(wrong[0])]!r}.")
        return numbers

    def _error(self, position: int, message: str) -> DataError:
        return DataError(f"{self.path}, row {self.table['row'][int(position)]}: {message}")


def _evidence_slots(catalog: Catalog) -> dict[str, int]:
    slots = {"": _NO_SLOT}  # an empty list
    for finding, start in zip(catalog.findings, catalog.slots.start.tolist(), strict=True):
        slots[f"{finding.id}_@_{finding.default}" if finding.options else finding.id] = (
            _NO_SLOT if finding.options else start
        )
        slots |= {f"{finding.id}_@_{o}": start + i for i, o in enumerate(finding.options)}
    return slots
