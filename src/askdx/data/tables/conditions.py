"""The diagnosis column, and the columns that state facts about each condition."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askdx.data.tables import headers, limits
from askdx.data.tables.columns import Column, fold
from askdx.data.tables.schema import Schema
from askdx.data.tables.table import Table, listing, quoted
from askdx.data.tables.vocabulary import NO_WORDS, PLACEHOLDERS, URGENCY_WORDS, YES_WORDS
from askdx.domain.arrays import Ints
from askdx.domain.catalog import URGENCIES, Condition
from askdx.errors import DataError

# What each fact must be, in words for the user.
FACTS = {
    "group": "a name",
    "urgency": f"one of {', '.join(URGENCIES)}",
    "icd10": "an ICD-10 code, such as J10.1",
    "snomed": "a SNOMED CT id of 6 to 18 digits (format the column as text)",
}


def diagnosis_column(table: Table, schema: Schema) -> Column:
    if schema.diagnoses:
        return table.named(schema.diagnoses[-1])
    candidates = [column for column in table.columns if headers.names_diagnosis(column.name)]
    yes_no = {"", "0", "1", *YES_WORDS, *NO_WORDS}
    named = [column for column in candidates if not yes_no.issuperset(column.keys)]
    is_spread, candidates = len(candidates) > 1 and not named, named or candidates
    if len(candidates) == 1:
        return candidates[0]
    names = listing((column.name for column in candidates or table.columns), 100)
    problem = "several columns could be the diagnosis" if candidates else "no diagnosis column in"
    fix = f"{problem}: {names}. Name it with --diagnosis."
    if is_spread:
        fix = f"{names} each say yes or no to one condition. Add a column that names it."
    elif table.is_headless:
        fix = "it has no header. Give one, as in --header fever,cough,diagnosis. If each row lists "
        fix += "its findings, give only the letter of the diagnosis, as in --diagnosis A."
    raise DataError(" ".join([f"{table.title}: {fix}", *table.hints]))


def filled_down(table: Table, column: Column) -> Column:
    """People write a condition once, or merge its cells, and list its rows below."""
    if column.filled < len(table):
        table.notes.append(f"A blank in {quoted(column.name)} is read as the condition above it.")
    last = np.maximum.accumulate(np.where(column.codes > 0, np.arange(len(table)), 0))
    table.columns[table.columns.index(column)] = filled = replace(column, codes=column.codes[last])
    return filled


def fact(name: str, text: str) -> str | None:
    """A fact in its proper spelling; None if the text is no such fact."""
    key = fold(text)
    if name == "urgency":
        return URGENCY_WORDS.get(key)
    if name == "icd10":
        return key.upper() if re.fullmatch(r"[a-z]\d\w(\.?\w{1,4})?", key) else None
    if name == "snomed":
        return key if re.fullmatch(r"\d{6,18}", key) else None
    return text or None


def by_condition(diagnosis: Column, column: Column) -> tuple[Ints, Ints]:
    """The first value given for each diagnosis, and the rows that give another."""
    filled = np.flatnonzero(column.codes)
    conditions, first = np.unique(diagnosis.codes[filled], return_index=True)
    stated = np.zeros(len(diagnosis.values), np.int64)
    stated[conditions] = column.codes[filled[first]]
    return stated, filled[stated[diagnosis.codes[filled]] != column.codes[filled]]


def proper(name: str, column: Column) -> Column:
    """A column of facts in their proper spelling, without the cells that are none."""
    column = column.without(column.where(PLACEHOLDERS.__contains__))
    return column.rewritten(fact(name, value) or "" for value in column.values).unified()


def conditions_of(
    table: Table, diagnosis: Column, facts: Mapping[str, Column]
) -> Sequence[Condition]:
    limits.check(table.title, len(diagnosis.values) - 1, limits.MAX_COLUMNS, "conditions")
    stated: dict[str, list[Any]] = {
        name: [column.values[code] or None for code in by_condition(diagnosis, column)[0]]
        for name, column in facts.items()
    }
    table.notes += [f"{quoted(c.name)} gives each condition's {n}." for n, c in facts.items()]
    return [
        Condition(id, **{name: values[index] for name, values in stated.items()})
        for index, id in enumerate(diagnosis.values)
        if index
    ]
