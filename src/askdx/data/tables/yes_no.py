"""How one table spells yes and no, and what its blanks mean."""

import re
from collections.abc import Sequence

import numpy as np

from askdx.data.tables import vocabulary as words
from askdx.data.tables.columns import Column, fold
from askdx.data.tables.options import Options
from askdx.data.tables.table import Table, listing
from askdx.domain.arrays import NO, NOT_ASKED, UNSURE, YES, Bools, Codes
from askdx.errors import DataError

OTHER = -1  # neither yes, no nor "don't know"
MOST_SPELLINGS = 200  # a column with more distinct values is no yes/no column
_ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0+)?(?:e[+-]?0+)?")


class YesNo:
    def __init__(self, table: Table, options: Options) -> None:
        self._codes = {
            "": NOT_ASKED,
            **dict.fromkeys(words.UNSURE_WORDS, UNSURE),
            **dict.fromkeys(words.YES_WORDS, YES),
            **dict.fromkeys(words.NO_WORDS, NO),
            **dict.fromkeys(words.PLACEHOLDERS, NOT_ASKED),
        }
        stated = {
            fold(word): code
            for code, given in ((YES, options.yes), (NO, options.no), (UNSURE, options.unsure))
            for word in given
        }
        answered = (c for c in table.columns if self.fits(c) and self.codes(c).any())
        used = {key for column in answered for key in column.keys}
        denies = any(self.code(key) == NO for key in used)
        if (dashes := used & words.DASHES - stated.keys()) and ("+" in used or not denies):
            self._codes |= dict.fromkeys(dashes, NO)
            table.notes.append(f"In a yes/no column, {listing(sorted(dashes))} is read as no.")
            denies = True
        if used & words.CHECKS and (crosses := used & words.CROSSES - stated.keys()):
            self._codes |= dict.fromkeys(crosses, NO)
            table.notes.append(f"Beside check marks, {listing(sorted(crosses))} is read as no.")
        elif used & words.CHECKS and "x" in used and not denies and "x" not in stated:
            raise DataError(
                f"{table.title}: it has both check marks and 'x', so 'x' could be yes or no. "
                "Say which with --yes x or --no x."
            )
        self._codes |= stated

    def code(self, key: str) -> int:
        if key in self._codes:
            return self._codes[key]
        digit = _ZERO_OR_ONE.fullmatch(key)
        return OTHER if not digit else self._codes.get(digit[1], YES if digit[1] == "1" else NO)

    def codes(self, column: Column) -> Codes:
        """By value."""
        return np.array([self.code(key) for key in column.keys], np.int8)

    def fits(self, column: Column) -> bool:
        return len(column.values) <= MOST_SPELLINGS and OTHER not in self.codes(column)

    def placeholders(self, column: Column) -> Bools:
        """By value: whether it only stands in for an empty cell."""
        blanks = words.PLACEHOLDERS
        if self.fits(column):  # only here can a dash mean no
            blanks = frozenset(key for key in blanks if self.code(key) == NOT_ASKED)
        # The first two tests spare folding a million identifiers or notes.
        return np.array(
            [
                0 < len(value) < 16 and not value[-1].isdigit() and fold(value) in blanks
                for value in column.values
            ]
        )

    def ticked(self, columns: Sequence[Column]) -> list[Column]:
        """Of these yes/no columns, those in which only positives are marked.

        That is all of them if none has a no. A sheet of ticks may also have a few that do.
        """
        undenied = [column for column in columns if NO not in self.codes(column)]
        if len(undenied) == len(columns):
            return undenied
        ticks = [column for column in undenied if set(column.keys[1:]) <= words.TICKS]
        return ticks if len(ticks) >= 2 * (len(columns) - len(undenied)) + 1 else []
