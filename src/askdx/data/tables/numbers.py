"""Numbers as people write them: 12,5 and 1,234.5, "38.5 °C", "6 months", "<5" and "120/80"."""

import math
import re
from typing import NamedTuple

import numpy as np

from askdx.data.tables.columns import Column
from askdx.data.tables.table import Table
from askdx.data.tables.vocabulary import DAYS_IN, TIME_UNITS
from askdx.domain.arrays import Floats

NUMBER = r"[+\-−]?(?:\d+(?:[.,]\d+|[ ']\d{3}(?!\d))*|[.,]\d+)(?:e[+-]?\d{1,3})?"
QUANTITY = re.compile(
    rf"(?P<bound>[<>≤≥~]=?)? ?(?P<number>{NUMBER}) ?\+? ?"
    r"(?:/ ?\d+ ?)?(?P<unit>(?:[^\W\d_]|[%°/])(?:[^\W\d_]|[°/ ]){0,11})?"
)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"-?\d+([.,])\d+ ?%?")
_TEMPERATURE_UNITS = {"c": "°C", "°c": "°C", "oc": "°C", "f": "°F", "°f": "°F", "°": ""}


class Quantity(NamedTuple):
    amount: float
    unit: str = ""


class Numbers:
    """Reads a table's numbers, with the decimal mark that the table as a whole shows."""

    def __init__(self, table: Table, decimal: str | None) -> None:
        self.table = table
        marks = {
            found[1]
            for column in table.columns
            for value in column.values[:200]
            if (found := _DECIMAL.fullmatch(value)) and not _AMBIGUOUS.match(value)
        }
        shown = marks.pop() if len(marks) == 1 else None
        self.decimal = decimal or (None if table.typed and shown == "," else shown)

    def plain(self, text: str) -> float:
        """NaN unless the text is one finite number beyond doubt."""
        text = re.sub("[ ']", "", text).replace("−", "-")
        if found := _AMBIGUOUS.fullmatch(text):
            if self.decimal is None and found[1] == ",":
                return math.nan
            if self.decimal not in (None, found[1]):
                text = text.replace(found[1], "")
        elif found := _GROUPED.fullmatch(text):
            text = text.replace(found[1], "")
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            return math.nan
        return number if math.isfinite(number) else math.nan

    def quantity(self, key: str) -> Quantity:
        """Of "120/80" or "7/10", the first number. "<5" is just under 5."""
        found = QUANTITY.fullmatch(key.removesuffix(" old"))
        if not found:
            return Quantity(math.nan)
        amount = self.plain(found["number"])
        if found["bound"] == "<":
            amount -= 1e-6 * max(abs(amount), 1)
        unit = (found["unit"] or "").strip()
        return Quantity(amount, TIME_UNITS.get(unit) or _TEMPERATURE_UNITS.get(unit, unit))

    def reject(self, column: Column, amounts: Floats, reason: str) -> None:
        """Note a problem with each value whose amount is NaN."""
        wrong = np.isnan(amounts)
        wrong[0] = False
        if not wrong.any():
            return
        doubtful = wrong & column.where(_AMBIGUOUS.match) & (self.decimal is None)
        self.table.reject(
            column, doubtful, "has a decimal comma or a thousands comma: give --decimal , or ."
        )
        self.table.reject(column, wrong & ~doubtful, reason)


def converted(quantity: Quantity, unit: str) -> float:
    """The amount in another unit; NaN if there is no way from its own."""
    amount, own = quantity
    if not own or own.casefold() == unit.casefold():
        return amount
    if own in DAYS_IN and unit in DAYS_IN:
        return amount * DAYS_IN[own] / DAYS_IN[unit]
    if {own, unit} == {"°C", "°F"}:
        return round((amount - 32) / 1.8 if own == "°F" else amount * 1.8 + 32, 2)
    return math.nan
