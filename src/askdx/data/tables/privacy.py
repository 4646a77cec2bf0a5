"""Cells that could tell who someone is, and so must never become a name in a model."""

import re
from functools import cache

import numpy as np

from askdx.data.tables.columns import Column
from askdx.domain.arrays import Bools

_GIVES_AWAY = re.compile(
    r"\b(?:Dr|Mr|Mrs|Ms|Mme|Prof)\.? [A-Z]"
    r"|\w@[\w-]+\.\w"
    r"|(?<![\d.,])[0+]\d[\d -]{7}|\d{3}\)?[ -]\d{2,3}[ -]\d{4}"  # a telephone's or an insurance's
    r"|\b\d\d?/\d\d?/\d\d|\b\d\d?[.-]\d\d?[.-]\d{4}|\b\d{4}-\d\d-\d\d"
    r"|(?i:\b(?:mrn|nhs|ssn|id)\W*\d)"
)
_SERIAL = re.compile(r"[a-z]{0,10}[-_#]?\d{4,}|[a-z]{1,10}[-_#]?0\d+")
_CODE = re.compile(r"[^ ]*\d{3}[^ ]*$|.*\d{3}[ -]?\d{3}")
_TWO_CAPITALS = re.compile(r"\b[A-Z][a-z]+ [A-Z][a-z]+\b")
_FEW = 8  # so few codes are more likely grades or doses
_LONGEST_NAME = 40
_EVERYDAY = 8000  # a count in the spelling dictionary that "throat" reaches and "john" does not


def why_personal(options: Column) -> str | None:
    """What a column of choices is instead, if it tells people apart."""
    distinct = len(options.values) - 1
    serial = options.share(options.where(_SERIAL.fullmatch))
    coded = options.share(options.where(_CODE.match)) if distinct > _FEW else 0
    if max(serial, coded) > 0.9 or options.share(_revealing(options)) >= 0.5:
        return "an identifier"
    capitalised = np.array([_is_written_as_a_name(value) for value in options.values])
    if options.share(capitalised) > 0.9:
        names = np.array([_has_no_everyday_word(value) for value in options.values])
        if options.share(names) > 0.6:
            return "a list of people's names"
    return None


def gives_someone_away(column: Column) -> Bools:
    """By value: a title and name, an address, a number or a date, among values without one."""
    revealing = _revealing(column)
    return revealing & (column.share(revealing) < 0.5)


def looks_personal(options: Column) -> Bools:
    """By value: that, or what only one patient has and reads like a remark or a name."""
    lone = options.counts == 1
    remark = options.where(lambda key: key.count(" ") > 3 or re.search(r"@|\d{4}", key))
    if options.share(np.array([value.istitle() for value in options.values])) < 0.5:
        for index in np.flatnonzero(lone & ~remark).tolist():
            pairs = _TWO_CAPITALS.findall(options.values[index])
            remark[index] = any(map(_has_no_everyday_word, pairs))
    personal: Bools = (remark & lone) | gives_someone_away(options)
    return personal


def _revealing(column: Column) -> Bools:
    return np.array([bool(_GIVES_AWAY.search(value)) for value in column.values])


def _is_written_as_a_name(text: str) -> bool:
    shaped = " " in text and len(text) <= _LONGEST_NAME and (text.istitle() or text.isupper())
    return shaped and all(word.strip(".,").replace("-", "").isalpha() for word in text.split())


def _has_no_everyday_word(text: str) -> bool:
    return _everyday_words().isdisjoint(re.findall(r"\w{3,}", text.lower()))


@cache
def _everyday_words() -> frozenset[str]:
    from spellchecker import SpellChecker

    counts = SpellChecker().word_frequency.dictionary
    return frozenset(word for word, count in counts.items() if count >= _EVERYDAY)
