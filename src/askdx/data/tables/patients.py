"""The columns that say who a case is and where it belongs: age, sex and split."""

import math
import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from askdx.data.tables import headers
from askdx.data.tables.columns import Column
from askdx.data.tables.numbers import NUMBER, Numbers, Quantity, converted
from askdx.data.tables.table import Table, counted, quoted
from askdx.data.tables.vocabulary import DAYS_IN, PLACEHOLDERS, SEX_WORDS, SPLIT_WORDS, UNSURE_WORDS
from askdx.domain.arrays import MAX_AGE, SEXES, UNKNOWN_SEX, Codes, Floats, Ints
from askdx.domain.dataset import SPLITS

_UNSTATED = {"", *PLACEHOLDERS, *UNSURE_WORDS}
_RANGE = re.compile(rf"({NUMBER}) ?(?:-|–|to) ?({NUMBER}.*)")
_DATE_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%b-%d-%Y")
_YEARS_AND_MONTHS = re.compile(r"(\d+) ?(?:y[a-z]*|ans?|岁) ?(\d+) ?(?:m[a-z]*|个?月)")


def read_ages(table: Table, column: Column, numbers: Numbers) -> Floats:
    """In years; NaN where unknown. An age group counts as its middle."""
    unit = headers.unit_of(column.name)
    unit = unit if unit in DAYS_IN else "years"

    def years(key: str) -> float:
        if both := _YEARS_AND_MONTHS.fullmatch(key):
            return int(both[1]) + int(both[2]) / 12
        group = _RANGE.fullmatch(key)
        amount, own = numbers.quantity(group[2] if group else key)
        if group:
            amount = (amount + numbers.plain(group[1])) / 2
        own = "months" if own == "m" else own or unit
        age = converted(Quantity(amount, own), "years")
        return age if 0 <= age <= MAX_AGE else math.nan

    ages = np.array([years(key) for key in column.keys], np.float32)
    unstated = column.where(_UNSTATED.__contains__)
    reason = f"is not an age from 0 to {MAX_AGE} years."
    numbers.reject(column, np.where(unstated, 0, ages), reason)
    groups = ", with each group as its middle" * bool(column.where(_RANGE.fullmatch).any())
    by_row: Floats = column.spread(ages)
    _note(table, column, f"the age in {unit}{groups}", int(np.isnan(by_row).sum()))
    return by_row


def ages_from_dates(table: Table, columns: Sequence[Column]) -> tuple[Floats, Column] | None:
    """The age at the visit and the column of births, if the dates leave no doubt about it."""
    dates = [c for c in columns if c.filled and headers.why_no_finding(c.name) == headers.DATE]
    birth = next((column for column in dates if headers.names_birth(column.name)), None)
    if birth is None:
        return None
    readings = {column: found for column in dates if (found := _readings(column))}
    visits = [column for column in readings if column is not birth]
    if birth in readings and len(visits) == 1:
        born, seen = readings[birth], readings[visits[0]]
        if shared := born.keys() & seen.keys():  # one column settles the other's day and month
            born, seen = ({key: days[key] for key in shared} for days in (born, seen))
        if len(born) == len(seen) == 1:
            days = visits[0].spread(*seen.values()) - birth.spread(*born.values())
            ages: Floats = (days / DAYS_IN["years"]).astype(np.float32)
            wrong = np.flatnonzero((ages < 0) | (ages > MAX_AGE))
            table.blame(birth, wrong, f"it gives no age from 0 to {MAX_AGE} years at the visit.")
            meaning = f"the date of birth, which gives the age at {quoted(visits[0].name)}"
            _note(table, birth, meaning, int(np.isnan(ages).sum()))
            return ages, birth
    table.notes.append(
        f"No age is worked out from {quoted(birth.name)}: that takes one other column of dates, "
        "the visit's, and dates as clear as 1980-01-31."
    )
    return None


def _readings(column: Column) -> dict[str, Floats]:
    """For each format that fits all of a column's dates, the number of each value's day."""
    texts = pl.Series(column.keys).str.replace(r"[ t]\d\d?:.*|日$", "")
    texts = texts.str.replace_all(r"[/.,年月 ]+", "-")
    stated = column.where(lambda key: key not in _UNSTATED)
    if not stated.any() or not texts.filter(stated).str.contains(r"\d{4}").all():
        return {}
    days = {
        format: texts.str.to_date(format, strict=False).cast(pl.Float64).to_numpy()
        for format in _DATE_FORMATS
    }
    return {format: found for format, found in days.items() if not np.isnan(found[stated]).any()}


def read_sexes(table: Table, column: Column) -> Codes:
    """A vet's "male neutered" is male. Anything but female or male is held as unknown."""
    words = SEX_WORDS
    if {"h", "m"} <= set(column.keys) and "f" not in column.keys:
        words = words | {"m": "female"}  # hombre and mujer
        table.notes.append(f"In {quoted(column.name)}, 'H' is read as male and 'M' as female.")

    def meaning(key: str) -> str | None:
        within = [word for word in re.findall(r"\w+", key) if word in SEXES]
        return words.get(key) or (within[0] if len(within) == 1 else None)

    table.reject(
        column,
        column.where(lambda key: key not in _UNSTATED and not meaning(key)),
        "is not a sex. Write female or male, or explain codes in the header, as in "
        '"sex (1=male, 2=female)".',
    )
    codes = [SEXES.index(sex) if sex in SEXES else UNKNOWN_SEX for sex in map(meaning, column.keys)]
    by_row: Codes = column.spread(np.array(codes, np.int8))
    _note(table, column, "the sex", int((by_row == UNKNOWN_SEX).sum()))
    return by_row


def read_splits(table: Table, column: Column) -> Ints:
    """Indices into SPLITS. A blank is train."""
    wrong = column.where(lambda key: key not in SPLIT_WORDS)
    table.reject(column, wrong, f"is not one of {', '.join(SPLITS)}.")
    blank = len(table) - column.filled
    rest = f"; {counted(blank, 'case')} without one went to train" if blank else ""
    table.notes.append(f"{quoted(column.name)} gives each case's split{rest}.")
    return column.spread([SPLITS.index(SPLIT_WORDS.get(key, "train")) for key in column.keys])


def _note(table: Table, column: Column, meaning: str, unknown: int) -> None:
    gaps = f" (unknown or other in {counted(unknown, 'case')})" if unknown else ""
    table.notes.append(f"{quoted(column.name)} is {meaning}{gaps}.")
