"""What a column's name says about it."""

import re
from collections.abc import Sequence

from askdx.data.tables.columns import fold
from askdx.data.tables.vocabulary import LISTS, TIME_UNITS, meanings, words

DATE, IDENTIFIER = "a date", "an identifier"
_WORDS = {name: words(text) for name, text in LISTS["headers"].items()}
_ROLES = meanings("roles")
_BRACKETS = re.compile(r"[(\[（]([^()\[\]（）]{1,60})[)\]）]\s*$")
_CHOICE = re.compile(r"(.+?):? (?:\(choice=(.+)\)|\[(.+)\])")
_ANY_SYMPTOM = re.compile(r"(?i)symptoms|signs|complaints|any of (?:these|the following)")
_GROUPS_AND_SUFFIX = re.compile(r"(?i)^gr(?:ou)?p_?\w*/(?:\w+/)*|_yn$")


def own_name(name: str) -> str:
    """Without what a form's export puts around it: a list's question, or a group's path."""
    if not (found := _CHOICE.fullmatch(name)):
        return _GROUPS_AND_SUFFIX.sub("", name)
    if _ANY_SYMPTOM.search(found[1]) and not re.search("(?i)family|past|before|how", found[1]):
        return found[2] or found[3]
    return f"{found[1]}: {found[2]}" if found[2] else name


def header_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def mentions(name: str, topic: str) -> bool:
    """Whether it has a word of one of the lists under [headers]."""
    return not _WORDS[topic].isdisjoint(header_words(name))


def bare(name: str) -> str:
    """A name without its unit."""
    return _BRACKETS.sub("", own_name(name)).strip() or name


def names_diagnosis(name: str) -> bool:
    if len(header_words(name)) > 4 or re.search("[,;|]", name) or mentions(name, "about-diagnosis"):
        return False
    is_label = " ".join(header_words(bare(name))) in _WORDS["labels"]
    return is_label or mentions(name, "diagnosis") or "诊断" in name


def has_diagnosis(names: Sequence[str]) -> bool:
    return any(map(names_diagnosis, names))


def has_knowledge(names: Sequence[str]) -> bool:
    return {"list", "probability"} <= set(map(role_of, names))


def role_of(name: str) -> str | None:
    """Such as "age" for "Age in months", and "list" for "Symptom 2"."""
    parts = header_words(bare(name))
    plain = " ".join(part for part in parts if part not in _WORDS["fillers"])
    ageless = " ".join(part for part in plain.split() if part not in TIME_UNITS or part == parts[0])
    looser = {"age": ageless, "list": plain.rstrip("0123456789 ")}
    loose = next((role for role, key in looser.items() if _ROLES.get(key) == role), None)
    return _ROLES.get(" ".join(parts)) or _ROLES.get(plain) or loose


def why_no_finding(name: str) -> str | None:
    """What the name shows a column to be, if that is nothing to ask a patient."""
    parts = set(header_words(name := own_name(name)))
    if fold(name).startswith("who ") and name.endswith("?"):
        return IDENTIFIER
    for what, lists in LISTS["no-finding"].items():
        named = parts & words(lists["any"]) or any(text in name for text in words(lists["within"]))
        if named or (parts and len(name) > 1 and parts <= words(lists["only"])):
            return str(what)
    if mentions(name, "diagnosis") or names_diagnosis(name):
        return "about the diagnosis, and so gives it away"
    return None if parts else IDENTIFIER  # "#"


def vital_sign(name: str) -> tuple[str, str] | None:
    """Its plain name and its usual unit."""
    key, vitals = " ".join(header_words(bare(name))), LISTS["vitals"].items()
    return next(((plain, unit) for plain, (unit, text) in vitals if key in words(text)), None)


def unit_of(name: str) -> str:
    """The unit in "Weight (kg)" or "days of fever"."""
    if (bracketed := _BRACKETS.search(name)) and len(bracketed[1]) <= 12:
        return TIME_UNITS.get(fold(bracketed[1]), bracketed[1].strip())
    times = [word for word in header_words(name) if word in TIME_UNITS and len(word) > 2]
    return TIME_UNITS[times[0]] if times and "per" not in header_words(name) else ""


def legend(name: str) -> dict[str, str]:
    """The codes' meanings in a name such as "Sex (1=male, 2=female)"."""
    text = bracketed[1] if (bracketed := _BRACKETS.search(name)) else ""
    return dict(re.findall(r"(\w+) ?= ?([^,;/=]+?) ?(?=[,;/]|$| \w+ ?=)", text))
