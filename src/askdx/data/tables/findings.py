"""From a column to a finding, and from its cells to that finding's answers."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from askdx.data.tables import bands, headers
from askdx.data.tables.columns import Column, fold
from askdx.data.tables.kinds import MOST_OPTIONS
from askdx.data.tables.lists import Items
from askdx.data.tables.names import Names, term_for
from askdx.data.tables.numbers import Numbers, Quantity, converted
from askdx.data.tables.privacy import looks_personal
from askdx.data.tables.table import Table, counted, listing, quoted
from askdx.data.tables.vocabulary import DAYS_IN, GRADES, NONE_WORDS, UNSURE_WORDS, words
from askdx.data.tables.yes_no import OTHER, YesNo
from askdx.domain.arrays import NO, NOT_ASKED, UNSURE, YES, Bools, Codes, Floats, Ints
from askdx.domain.catalog import Finding, Kind
from askdx.domain.wording import Term, Wording
from askdx.errors import DataError

_POOLED = "other"
_TEMPERATURE = words("temp, temperature, température, temperatur, temperatura, t, fever, 体温")


class FindingReader:
    """Gathers the wording of the findings that it defines. Problems and notes go to the table."""

    def __init__(self, table: Table, yes_no: YesNo, numbers: Numbers, training: Bools) -> None:
        self.table, self.yes_no, self.numbers, self.training = table, yes_no, numbers, training
        self.terms: dict[str, Term] = {}
        self.option_terms: dict[str, Term] = {}
        self._measure = cache(self._measured)

    def wording(self) -> Wording:
        return Wording(self.terms, self.option_terms)

    def define(self, column: Column, kind: str) -> Finding | None:
        """None if the column has too few different answers to make a question of."""
        if kind == "binary":
            finding: Finding | None = Finding(column.name)
        elif kind == "measurement":
            finding = self._banded(column)
        elif kind == "scale":
            finding = self._scale(column)
        else:
            finding = self._choice(column, Kind(kind))
        if finding:
            self.terms[finding.id] = term_for(finding)
        return finding

    def patterns(self, column: Column, finding: Finding, names: Names) -> Codes:
        """[values, the finding's slots]: what each of the column's values says."""
        if finding.kind is Kind.BINARY:
            codes = self.yes_no.codes(column)
            self.table.reject(
                column,
                codes == OTHER,
                "is not yes or no. Correct it, give its meaning with --yes, --no or --unsure, "
                f"or read a choice with --kind {quoted(f'{column.name}=single')}.",
            )
            return codes.clip(0)[:, None]

        unsure = column.where(UNSURE_WORDS.__contains__)
        values, chosen = self._chosen(column, finding, names)
        patterns = np.full((len(column.values), len(finding.options)), NOT_ASKED, np.int8)
        patterns[unsure] = UNSURE
        if finding.kind is Kind.MULTIPLE:
            patterns[column.where(_says_none)] = NO
        patterns[values[chosen >= 0]] = NO
        patterns[values[chosen >= 0], chosen[chosen >= 0]] = YES
        return patterns

    def _chosen(self, column: Column, finding: Finding, names: Names) -> tuple[Ints, Ints]:
        """Pairs of a value and an option that it chooses, which is -1 if there is none."""
        values: Ints = np.arange(len(column.values))
        known = names.options(finding)
        edges = bands.edges_of(finding.options)
        if edges and not column.where(known.__contains__).any():
            amounts, _ = self._measure(column)
            return values, np.where(np.isnan(amounts), -1, np.searchsorted(edges, amounts, "right"))

        texts = replace(column, codes=values)
        if finding.kind is Kind.SCALE:
            texts = texts.rewritten("" if np.isnan(a) else f"{a:g}" for a in self._whole(column))
        elif finding.kind is Kind.MULTIPLE:
            items = Items.of(texts, known)
            values, texts = items.rows, items.names
        silent = {"", *UNSURE_WORDS, *(NONE_WORDS if finding.kind is Kind.MULTIPLE else ())}
        strange = texts.where(lambda key: key not in known and key not in silent)
        found = np.array([known.get(key, -1) for key in texts.keys])
        if strange.any():
            found[strange] = known.get(_POOLED, -1)
            fate = f"read as {_POOLED!r}" if _POOLED in known else "left out"
            self.table.notes.append(
                f"{quoted(column.name)}: {counted(int(strange.sum()), 'answer')} outside its "
                f"options, {fate}: {listing(texts.chosen(strange))}."
            )
        return values, texts.spread(found)

    def _choice(self, column: Column, kind: Kind) -> Finding | None:
        choices = Items.of(column).names if kind is Kind.MULTIPLE else column.unified()
        personal = looks_personal(choices)
        kept = ~(personal | choices.where(UNSURE_WORDS.__contains__))
        options = {fold(text): text for text in choices.chosen(kept)[1:]}
        if personal.any():
            options.setdefault(_POOLED, _POOLED)
        default = next((options[key] for key in options if key in NONE_WORDS), None)
        if kind is Kind.MULTIPLE:
            options = {key: text for key, text in options.items() if key not in NONE_WORDS}
        self._check_width(column, len(options))
        if len(options) < (1 if kind is Kind.MULTIPLE else 2):
            return None
        ids = tuple(options[key] for key in sorted(options, key=_option_order))
        what = "a multiple choice" if kind is Kind.MULTIPLE else "a choice"
        self.table.notes.append(f"{quoted(column.name)} is {what}: {listing(ids)}.")
        return Finding(column.name, kind, ids, default)

    def _scale(self, column: Column) -> Finding | None:
        amounts = self._whole(column)
        seen = [int(amount) for amount in amounts[~np.isnan(amounts)]]
        if stated := re.search(r"(\d\d?) ?(?:-|–|to) ?(\d\d?)\W*$", column.name):
            seen += map(int, stated.groups())
        if len(set(seen)) < 2:
            return None
        low, high = min(seen), max(seen)
        self._check_width(column, high - low + 1)
        self.table.notes.append(f"{quoted(column.name)} is a scale from {low} to {high}.")
        options = tuple(map(str, range(low, high + 1)))
        return Finding(column.name, Kind.SCALE, options, "0" if low == 0 else None)

    def _banded(self, column: Column) -> Finding | None:
        amounts, unit = self._measure(column)
        by_row = column.spread(amounts)
        edges = bands.choose_edges(by_row[self.training] if self.training.any() else by_row, unit)
        if not edges:
            return None
        ids, names = bands.band_ids(edges), bands.band_names(edges, unit, amounts)
        self.option_terms |= {
            f"{column.name}/{id}": Term(name) for id, name in zip(ids, names, strict=True)
        }
        paired = column.where(re.compile(r"\d ?/ ?\d").search).any()
        self.table.notes.append(
            f"{quoted(column.name)} is a measurement{' (its first number)' * bool(paired)}, "
            f"in bands: {listing(names)}."
        )
        return Finding(column.name, Kind.SINGLE, ids)

    def _whole(self, column: Column) -> Floats:
        amounts, _ = self._measure(column)
        self.table.reject(column, amounts % 1 > 0, "is not a whole number, as a scale needs.")
        return np.where(amounts % 1 > 0, np.nan, amounts)

    def _measured(self, column: Column) -> tuple[Floats, str]:
        """Each value's amount, NaN where it has none, and the one unit that they are in."""
        quantities = [self.numbers.quantity(key) for key in column.keys]
        bare = np.array([quantity.amount for quantity in quantities])
        unsure = column.where(UNSURE_WORDS.__contains__)
        self.numbers.reject(column, np.where(unsure, 0, bare), "is not a number.")

        units = Counter(quantity.unit for quantity in quantities if quantity.unit)
        unit = headers.unit_of(column.name)
        if not unit and units:
            unit = units.most_common(1)[0][0]
            # Days whatever the mix, so that later cases are banded alike.
            unit = "days" if unit in DAYS_IN else unit
        if _is_body_temperature(column, unit, bare):
            unit = "°C"
            quantities = [Quantity(a, "°F" if a > 60 else "°C") for a, _ in quantities]
        amounts = np.array([converted(quantity, unit) for quantity in quantities])
        reason = f"is not in {unit}, as the rest of the column is."
        self.table.reject(column, np.isnan(amounts) & ~np.isnan(bare), reason)
        if unit == "°C" and _is_body_temperature(column, unit, bare):
            self.table.reject(column, abs(amounts - 35) > 15, "is no body's temperature.")
        return amounts, unit

    def _check_width(self, column: Column, options: int) -> None:
        if options > MOST_OPTIONS:
            raise DataError(
                f"{self.table.title}: {quoted(column.name)} would have {options:,} options. "
                f"The limit is {MOST_OPTIONS}."
            )


def _is_body_temperature(column: Column, unit: str, amounts: Floats) -> bool:
    named = _TEMPERATURE.intersection(headers.header_words(column.name))
    usual = (abs(amounts - 38) < 6) | (abs(amounts - 100) < 11)
    return bool(named or fold(unit) in ("°c", "°f")) and column.share(usual) > 0.5


def _says_none(key: str) -> bool:
    return key.strip("[]|; ") in ("", *NONE_WORDS)


def _option_order(key: str) -> tuple[float, ...] | tuple[float, float, str]:
    """Grades from the least, numbers and bands from the lowest, then the alphabet."""
    if key in GRADES:
        return 0, GRADES.index(key)
    if (edge := bands.lower_edge(key)) is not None:
        return 1, edge
    if found := re.match(r"(<|under |less than )?\D{0,10}?(\d+(?:\.\d+)?)", key):
        return 2, float(found[2]) - 1e-9 * bool(found[1]), key
    return 3, key == _POOLED, key
