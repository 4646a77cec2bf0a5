"""Cells that could tell who someone is, and so must never become a name in a model."""

import re
from functools import cache

import numpy as np

from askdx import builtin
from askdx.data.tables.columns import Column
from askdx.data.tables.vocabulary import GRADES, NO_WORDS, YES_WORDS
from askdx.domain.arrays import Bools
from askdx.reading.vocabulary import vocabulary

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
_LOGIN = re.compile(r"[a-z]+[._][a-z]+$")
_FEW = 8  # so few codes are more likely grades or doses


def why_personal(options: Column) -> str | None:
    """What a column of choices is instead, if it tells people apart."""
    distinct = len(options.values) - 1
    serial = options.share(options.where(_SERIAL.fullmatch))
    coded = options.share(options.where(_CODE.match)) if distinct > _FEW else 0
    if max(serial, coded) > 0.9 or options.share(_revealing(options)) >= 0.5:
        return "an identifier"
    shaped = np.array([_is_written_as_a_name(value, distinct > _FEW) for value in options.values])
    if options.share(shaped) > 0.9 and options.share(options.where(_is_no_word)) > 0.6:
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
            remark[index] = any(map(_is_no_word, pairs))
    personal: Bools = (remark & lone) | gives_someone_away(options)
    return personal


def _revealing(column: Column) -> Bools:
    return np.array([bool(_GIVES_AWAY.search(value)) for value in column.values])


def _is_written_as_a_name(text: str, in_any_case: bool) -> bool:
    is_latin = bool(re.fullmatch(r"[A-Za-zÀ-ž][A-Za-zÀ-ž .,'_-]{1,40}", text))
    is_shaped = text.istitle() or text.isupper() or bool(_LOGIN.match(text))
    return is_latin and (in_any_case or is_shaped)


def _is_no_word(text: str) -> bool:
    """Whether it begins with nothing that people say of an illness, as "James Brown" does."""
    return medical_words().isdisjoint(re.findall(r"[^\W_]{2,}", text.lower())[:1])


@cache
def medical_words() -> frozenset[str]:
    spelled = (word for code in builtin.languages() for word in vocabulary(code).phrases.spelled)
    return frozenset(spelled).union(GRADES, YES_WORDS, NO_WORDS)
