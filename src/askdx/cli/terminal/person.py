"""The prompts for age and sex."""

import re
from functools import partial

from askdx.cli.terminal.prompts import Choice, Prompt
from askdx.cli.terminal.text import Words
from askdx.domain.arrays import MAX_AGE
from askdx.errors import InputError

_PER_YEAR = {"years": 1, "months": 12, "weeks": 365.25 / 7, "days": 365.25}
_AMOUNT = re.compile(r"\s*([0-9]+(?:[.,][0-9]+)?)\s*([^\W\d]*)")
_LONGEST_AGE = 40  # characters


def age_prompt(words: Words) -> Prompt:
    return Prompt(
        title=words("age"),
        placeholder=words("age.example"),
        first=True,
        read=partial(read_age, words=words),
        others=[Choice(None, words("question.dont_know"), words.all("keys.dont_know"))],
    )


def sex_prompt(words: Words) -> Prompt:
    def choice(value: str | None) -> Choice:
        key = f"sex.{value or 'unknown'}"
        return Choice(value, words(key), words.all(f"keys.{key}"))

    return Prompt(title=words("sex"), options=[choice("female"), choice("male"), choice(None)])


def read_age(text: str, words: Words) -> float:
    """Years, from "34", "8 months" or "1 year 3 months"."""
    text = " ".join(word for word in text.casefold().split() if word not in words.all("age.extra"))
    units = {word: unit for unit in _PER_YEAR for word in words.all(f"age.{unit}")}
    amounts = _AMOUNT.findall(text) if len(text) <= _LONGEST_AGE else []
    if len(amounts) == 1:
        units[""] = "years"
    if not amounts or _AMOUNT.sub("", text) or any(word not in units for _, word in amounts):
        raise InputError(words("age.unclear"))
    age = sum(float(count.replace(",", ".")) / _PER_YEAR[units[word]] for count, word in amounts)
    if age > MAX_AGE:
        raise InputError(words("age.impossible", typed=text, most=MAX_AGE))
    return age
