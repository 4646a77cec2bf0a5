"""Tell from a column's name and cells what kind of finding it holds, if any."""

import re

import numpy as np

from askdx.data.tables import headers
from askdx.data.tables.bands import lower_edge
from askdx.data.tables.columns import Column
from askdx.data.tables.lists import SEPARATOR, Items
from askdx.data.tables.numbers import QUANTITY, Numbers
from askdx.data.tables.privacy import why_personal
from askdx.data.tables.vocabulary import GRADES, UNSURE_WORDS, words
from askdx.data.tables.yes_no import MOST_SPELLINGS, OTHER, YesNo
from askdx.domain.arrays import NO, YES, Bools

MOST_OPTIONS = 300
_SAMPLE = 5000
_MOSTLY = 0.7
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"\d{4}([-/.年])\d\d?[-/.月]\d\d?(?!\d)|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}(?!\d)|\d\d?:\d\d"
    rf"|\d\d?[ -]{_MONTH},?[ -]\d\d|{_MONTH} \d\d?,? \d{{4}}|(?:19|20)\d\d[01]\d[0-3]\d$"
)
_LONG_NUMBER = re.compile(r"\+?\d{7,}$|0\d\d+$")
_COUNTING = words(
    "number, count, times, episodes, per, duration, since, temp, temperature, rate, weight"
)


def kind_of(column: Column, yes_no: YesNo, numbers: Numbers) -> str:
    """One of FINDING_KINDS, or else what the column is instead, in words for the user."""
    if not column.filled:
        return "empty"
    if headers.comes_afterwards(column.name):
        return "known only after the diagnosis, and so gives it away"
    what = headers.why_no_finding(column.name)
    only_remarks = what == headers.FREE_TEXT and " " not in column.name
    if yes_no.fits(column) and not only_remarks:
        return "binary" if np.isin(yes_no.codes(column), (YES, NO)).any() else "empty"
    if what:
        return what
    if len(column.values) > _SAMPLE:
        column = column.take(np.flatnonzero(column.codes)[:: max(1, column.filled // _SAMPLE)])
    column = column.without(column.where(UNSURE_WORDS.__contains__))
    if column.share(column.where(_DATE.match)) > _MOSTLY:
        return "a date"
    if column.where(lambda key: lower_edge(key) is not None)[1:].all():
        return "single"
    if _is_mistyped_binary(column, yes_no):
        return "binary"
    numeric = column.where(QUANTITY.fullmatch)
    if column.share(numeric) > _MOSTLY and not _are_regular(column, ~numeric):
        return _numeric_kind(column.without(~numeric), numbers)
    if len(set(column.keys)) <= 2:
        return "the same wherever it is filled (if that means yes, say so with --yes)"
    return _choice_kind(column)


def _is_mistyped_binary(column: Column, yes_no: YesNo) -> bool:
    if len(column.values) > MOST_SPELLINGS:
        return False
    codes = yes_no.codes(column)
    other = codes == OTHER
    if YES not in codes or column.where(GRADES.__contains__)[other].any():
        return False
    if column.where(str.isdigit)[other].all() and column.where({"0", "1"}.__contains__).any():
        # Zeros and ones with a 2, or with several other numbers, are the low end of a scale.
        return bool(other.sum() == 1 and "2" not in column.keys and column.share(other) < 0.3)
    if column.where(QUANTITY.fullmatch)[other].sum() > 2:
        return False
    return column.share(other) < 1 - _MOSTLY and not _are_regular(column, other)


def _are_regular(column: Column, chosen: Bools) -> bool:
    """Whether these values are answers in their own right, as "sometimes" is, and not slips."""
    if len(column.values) > 24 and column.share(column.where(QUANTITY.fullmatch)) > _MOSTLY:
        return False
    spelled = column.without(~chosen).unified()
    return int(spelled.counts.max()) >= max(3, 0.05 * column.filled)


def _numeric_kind(column: Column, numbers: Numbers) -> str:
    quantities = [numbers.quantity(key) for key in column.keys[1:]]
    amounts = np.array([quantity.amount for quantity in quantities])
    amounts = amounts[~np.isnan(amounts)]
    if not len(amounts) or (amounts % 1).any() or any(quantity.unit for quantity in quantities):
        return "measurement"
    unique = len(np.unique(amounts)) == column.filled >= 10
    steps = np.diff(column.spread([0, *(q.amount for q in quantities)])[column.codes > 0])
    if column.share(column.where(_LONG_NUMBER.match)) > _MOSTLY or (
        unique and ((steps > 0).all() or np.ptp(amounts) < 1.2 * len(amounts))
    ):
        return "an identifier"
    counts = _COUNTING.intersection(headers.header_words(column.name))
    measured = counts or headers.unit_of(column.name)[:1].isalpha()
    in_range = 0 <= amounts.min() < amounts.max() <= 10
    return "scale" if in_range and not measured else "measurement"


def _choice_kind(column: Column) -> str:
    kind, options = "single", column.unified()
    if any(SEPARATOR.search(value) or re.search("[,，]", value) for value in column.values):
        items = Items.of(column)
        first, codes = np.diff(items.rows, prepend=-1) > 0, items.names.codes
        mixed = np.isin(codes[first], codes[~first]).any() or (np.bincount(items.rows) == 1).any()
        # "head, chest" recombines its items, which "Yes, mild" and "Smith, Ann" do not.
        recombined = mixed and len(items.names.values) <= len(options.values)
        if recombined or any(map(SEPARATOR.search, column.values)):
            kind, options = "multiple", items.names

    distinct, filled = len(options.values) - 1, options.filled
    if reason := why_personal(options):
        return reason
    lone = options.share(options.counts == 1)
    wordy = options.share(options.where(lambda key: key.count(" ") > 4 or len(key) > 50))
    if (
        not distinct
        or distinct > min(MOST_OPTIONS, max(filled / 2, 6), max(filled / 10, 25))
        or lone > (0.3 if filled >= 20 else 0.8)
        or (wordy > 0.5 and (distinct > 8 or lone > 0.1))
    ):
        return "free text or an identifier"
    return kind
