"""The columns that say who a case is and where it belongs: age, sex and split."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from askdx.data.tables import headers
from askdx.data.tables.columns import Column
from askdx.data.tables.numbers import NUMBER, Numbers, Quantity, converted
from askdx.data.tables.schema import Schema
from askdx.data.tables.table import Table, quoted
from askdx.data.tables.vocabulary import DAYS_IN, SEX_WORDS, SPLIT_WORDS, TIME_UNITS, UNSTATED
from askdx.domain.arrays import MAX_AGE, SEXES, UNKNOWN_SEX, Codes, Floats, Ints
from askdx.domain.dataset import SPLITS

_RANGE = re.compile(rf"({NUMBER}) ?(?:-|–|to) ?({NUMBER}.*)")
_OPEN_END = re.compile(r"^(under|below|less than) |^(?:over|above) | (?:and|or) (?:over|older)$")
_DATE_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%b-%d-%Y")
_YEARS_AND_MONTHS = re.compile(r"(\d+) ?(?:y[a-z]*|ans?|岁) ?(\d+) ?(?:m[a-z]*|个?月)")


def ages(
    table: Table, schema: Schema, roles: Mapping[str | None, list[Column]], numbers: Numbers
) -> Floats:
    """In years; NaN where unknown. An age group counts as its middle."""
    if not roles["age"]:
        dated = (_ages_from_dates(table, birth) for birth in roles["birth-date"])
        return next(dated, np.full(len(table), np.nan)).astype(np.float32)
    column = roles["age"][0]
    unit = TIME_UNITS.get(schema.columns[column.name].unit or headers.unit_of(column.name), "years")

    def years(key: str) -> float:
        if both := _YEARS_AND_MONTHS.fullmatch(key):
            return int(both[1]) + int(both[2]) / 12
        key = _OPEN_END.sub(lambda found: "0-" if found[1] else "", key)
        group = _RANGE.fullmatch(key)
        amount, own = numbers.quantity(group[2] if group else key)
        amount = (amount + numbers.plain(group[1])) / 2 if group else amount
        age = converted(Quantity(amount, "months" if own == "m" else own or unit), "years")
        return age if 0 <= age <= MAX_AGE else math.nan

    found = np.array([years(key) for key in column.keys], np.float32)
    wrong = np.isnan(found) & column.where(lambda key: key not in UNSTATED)
    fix = "Correct it, blank it with --codes 'COLUMN:CELL=', or give the schema a unit."
    table.reject(column, wrong, f"is not an age from 0 to {MAX_AGE} years. {fix}")
    table.notes.append(f"{quoted(column.name)} is the age in {unit}.")
    return column.spread(found)


def _ages_from_dates(table: Table, birth: Column) -> Floats:
    """At the table's one other date, if the two leave no doubt which is the day."""
    dates = (c for c in table.columns if headers.why_no_finding(c.name) == headers.DATE)
    visits = [each for c in dates if c.name != birth.name and (each := _readings(c))]
    born, seen = _readings(birth), visits[0] if len(visits) == 1 else {}
    if shared := born.keys() & seen.keys():  # one column settles the other's day and month
        born, seen = ({key: days[key] for key in shared} for days in (born, seen))
    if not len(born) == len(seen) == 1:
        needs = "one other column of dates, and dates as clear as 1980-01-31"
        table.notes.append(f"No age is worked out from {quoted(birth.name)}: that takes {needs}.")
        return np.full(len(table), np.nan)
    found: Floats = np.subtract(*seen.values(), *born.values()) / DAYS_IN["years"]
    wrong = np.flatnonzero((found < 0) | (found > MAX_AGE))
    table.blame(birth, wrong, f"it gives no age from 0 to {MAX_AGE} years at the visit.")
    table.notes.append(f"{quoted(birth.name)} gives the age at the visit.")
    return found


def _readings(column: Column) -> dict[str, Floats]:
    """For each format that fits all of a column's dates, the number of each row's day."""
    texts = pl.Series(column.keys).str.replace(r"[ t]\d\d?:.*|日$", "")
    texts, stated = (
        texts.str.replace_all(r"[/.,年月 ]+", "-"),
        column.where(lambda k: k not in UNSTATED),
    )
    if not stated.any() or not texts.filter(stated).str.contains(r"\d{4}").all():
        return {}
    days = {
        f: texts.str.to_date(f, strict=False).cast(pl.Float64).to_numpy() for f in _DATE_FORMATS
    }
    return {f: column.spread(each) for f, each in days.items() if not np.isnan(each[stated]).any()}


def sex_of(key: str) -> str | None:
    """A vet's "male neutered" is male."""
    within = [word for word in re.findall(r"\w+", key) if word in SEXES]
    return SEX_WORDS.get(key) or (within[0] if len(within) == 1 else None)


def sexes(table: Table, columns: Sequence[Column]) -> Codes:
    """Anything but female or male is held as unknown."""
    if not columns:
        return np.full(len(table), UNKNOWN_SEX, np.int8)
    column = columns[0]
    if {"h", "m"} <= set(column.keys) and "f" not in column.keys:
        column = column.decoded({"m": "female"})  # hombre and mujer
        table.notes.append(f"In {quoted(column.name)}, 'H' is read as male and 'M' as female.")
    wrong = column.where(lambda key: key not in UNSTATED and not sex_of(key))
    table.reject(column, wrong, "is not a sex. Correct it, or give its meaning with --codes.")
    table.notes.append(f"{quoted(column.name)} is the sex.")
    codes = [SEXES.index(sex) if sex in SEXES else UNKNOWN_SEX for sex in map(sex_of, column.keys)]
    return column.spread(np.array(codes, np.int8))


def splits(table: Table, columns: Sequence[Column]) -> Ints:
    """Indices into SPLITS. A blank is train."""
    if not columns:
        return np.zeros(len(table), np.int8)
    column = columns[0]
    table.reject(column, column.where(lambda k: k not in SPLIT_WORDS), f"is not one of {SPLITS}.")
    table.notes.append(f"{quoted(column.name)} gives each case's split.")
    return column.spread([SPLITS.index(SPLIT_WORDS.get(key, "train")) for key in column.keys])
