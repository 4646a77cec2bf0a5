"""A column as its distinct texts and a code per row: what a cell means is worked out once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self
from unicodedata import normalize

import numpy as np
import polars as pl

from askdx.domain.arrays import Array, Bools, Ints, Rows

# What a spreadsheet would run as a formula. Exports put an apostrophe before it.
FORMULA = r"'*[=+\-@]"
_INVISIBLE = r"\x1b\[[0-9;]*m|[\p{Cc}\u{200b}\u{feff}\u{202a}-\u{202e}\u{2066}-\u{2069}&&\S]"


def fold(text: str) -> str:
    """What is left of a text without its letter case, width, spacing and final stop."""
    key = " ".join(normalize("NFKC", text).casefold().replace("_", " ").split())
    return key.rstrip(".:。 ") or key


def cleaned(texts: pl.Series) -> pl.Series:
    """Texts without stray spaces or control characters. Line breaks stay: they can part a list."""
    if not (texts := texts.fill_null("")).str.contains("[^ -~]|^[ ']|  | $").any():  # most are
        return texts
    return (
        texts.str.normalize("NFC")
        .str.replace_all(_INVISIBLE, "")
        .str.replace_all(r"[^\S\n]{2,}|[^\S\n ]", " ")
        .str.strip_chars()
        .str.replace(f"^'({FORMULA})", "${1}")
    )


def factorize(texts: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct texts, and each cell's position among them."""
    texts = texts.fill_null("")
    if all(part.hash().n_unique() == len(part) for part in (texts.head(64), texts)):  # as ids are
        return texts, np.arange(len(texts), dtype=np.min_scalar_type(len(texts)))
    labels = texts.cast(pl.Categorical(pl.Categories.random()))
    distinct = labels.unique(maintain_order=True)
    codes = distinct.to_physical().to_numpy()
    positions = np.zeros(codes.max(initial=0) + 1, np.min_scalar_type(len(distinct)))
    positions[codes] = np.arange(len(codes))
    return distinct.cast(pl.String), positions.take(labels.to_physical().to_numpy())


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    letter: str  # as a spreadsheet names it; none in a file of records
    values: Sequence[str]  # distinct; the first is the blank
    codes: Ints

    @classmethod
    def of(cls, name: str, letter: str, cells: Iterable[str]) -> Self:
        return cls.join(name, letter, [factorize(pl.Series(cells, dtype=pl.String))])

    @classmethod
    def join(cls, name: str, letter: str, pieces: Sequence[tuple[pl.Series, Ints]]) -> Self:
        """A cleaned column, from consecutive pieces that are factorized."""
        texts = [pl.Series([""]), *(distinct.alias("") for distinct, _ in pieces)]
        values, positions = factorize(cleaned(pl.concat(texts)))
        starts = np.cumsum([len(each) for each in texts])
        codes = [positions[at:].take(own) for at, (_, own) in zip(starts, pieces, strict=False)]
        return cls(name, letter, values.to_list(), np.concatenate(codes))

    @cached_property
    def keys(self) -> list[str]:
        return [fold(value) for value in self.values]

    @cached_property
    def counts(self) -> Ints:
        """How many rows have each value. The blank counts as none."""
        counts = np.bincount(self.codes, minlength=len(self.values))
        counts[0] = 0
        return counts

    @property
    def filled(self) -> int:
        return int(self.counts.sum())

    def cell(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def where(self, test: Callable[[str], object]) -> Bools:
        """By value: whether its key passes the test. The blank never does."""
        return np.array([bool(key and test(key)) for key in self.keys])

    def chosen(self, flags: Bools) -> list[str]:
        """The values with these flags."""
        return list(compress(self.values, flags))

    def share(self, chosen: Bools) -> float:
        """The share of the filled cells that have one of these values."""
        return int(self.counts[chosen].sum()) / max(self.filled, 1)

    def spread(self, by_value: Array | Sequence[object]) -> Array:
        """From one result per value to one per row."""
        by_row: Array = np.asarray(by_value).take(self.codes, axis=0)
        return by_row

    def take(self, rows: Rows) -> Self:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        used[0] = True
        if used.all():
            return replace(self, codes=codes)
        positions = (np.cumsum(used) - 1).astype(codes.dtype)
        values = self.chosen(used)
        return replace(self, values=values, codes=positions.take(codes))

    def rewritten(self, texts: Iterable[str]) -> Self:
        """With another text for each value. Equal texts become one value."""
        distinct = {"": 0}
        positions = np.array([distinct.setdefault(text, len(distinct)) for text in texts])
        codes = self.spread(positions.astype(np.min_scalar_type(len(distinct))))
        return replace(self, values=list(distinct), codes=codes)

    def decoded(self, codes: Mapping[str, str] | None) -> Self:
        """With these cells replaced by their meanings. A spreadsheet's 2.0 is the code 2."""
        if not (
            by_key := {fold(cell).removesuffix(".0"): text for cell, text in (codes or {}).items()}
        ):
            return self
        return self.rewritten(by_key.get(fold(v).removesuffix(".0"), v) for v in self.values)

    def without(self, dropped: Bools) -> Self:
        """With these values blanked."""
        if not dropped.any():
            return self
        pairs = zip(self.values, dropped.tolist(), strict=True)
        return self.rewritten("" if drop else value for value, drop in pairs)

    def unified(self) -> Self:
        """With one spelling for each key, the commonest, and the values in order of key."""
        ranked = sorted(zip(self.keys, (-self.counts).tolist(), self.values, strict=True))
        spellings = {"": ""}
        for key, _, value in ranked:
            spellings.setdefault(key, " ".join(value.split()))
        order = {key: position for position, key in enumerate(spellings)}
        positions = np.array([order[key] for key in self.keys], self.codes.dtype)
        return replace(self, values=list(spellings.values()), codes=self.spread(positions))


def numbered(columns: Sequence[Column], blanks_differ: bool = False) -> tuple[Ints, Ints]:
    """One number for rows that agree in these columns, and the first row with each number."""
    rng, keys = np.random.default_rng(0), np.zeros(len(columns[0].codes), np.int64)
    for column in columns:
        keys ^= column.spread(rng.integers(2**62, size=len(column.values)))
    if blanks_differ:
        keys = np.where(columns[0].codes > 0, keys, -1 - np.arange(len(keys)))
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[numbers], np.sort(first)
