"""DDXPlus, with English or French codes: two JSON files, and a CSV or zip for each split."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from askdx.data.acute import in_plain_words, is_acute
from askdx.domain.catalog import Catalog, Condition, Finding, Kind
from askdx.domain.dataset import Dataset
from askdx.domain.wording import Term, Wording
from askdx.errors import DataError

CREDIT = (
    "DDXPlus: Fansi Tchango, Goel, Wen, Martel and Ghosn, 2022. CC BY 4.0, "
    "https://creativecommons.org/licenses/by/4.0/"
)
_EVIDENCES, _CONDITIONS = "release_evidences.json", "release_conditions.json"
_LIMIT = 30
_TRAVEL = ("E_204", "trav1")  # a single choice, which some copies type as multiple


def recognises(path: Path) -> bool:
    if path.is_dir():
        return any((path / name).exists() for name in (_EVIDENCES, _CONDITIONS))
    return bool(re.match(r"release_(evidences|conditions|\w+_patients)\b", path.name))


def read(path: Path, encoding: str | None = None) -> Dataset:
    """Any one of its files stands for the folder."""
    from askdx.data.ddxplus_patients import read_patients

    folder = path if path.is_dir() else path.parent
    with _entries(folder / _EVIDENCES) as evidences:
        findings = tuple(_finding(entry, evidences) for entry in evidences.values())
        terms = {language: _finding_terms(evidences, language) for language in ("en", "fr")}
    with _entries(folder / _CONDITIONS) as conditions:
        wording = {
            language: Wording(
                *terms[language],
                {c["condition_name"]: Term(c.get(key, "")) for c in conditions.values()},
            )
            for language, key in (("en", "cond-name-eng"), ("fr", "cond-name-fr"))
        }
        catalog = Catalog(findings, tuple(map(_condition, conditions.values())), wording)
        links = np.array(
            [
                [f.id in entry["symptoms"] or f.id in entry["antecedents"] for f in findings]
                for entry in conditions.values()
            ]
        )
    if is_acute(catalog):
        catalog = in_plain_words(catalog)

    files = [_patients_file(folder, split) for split in ("train", "validate", "test")]
    if not any(files):
        raise DataError(f"{folder}: there is no release_train_patients.zip or .csv in it.")
    train, validation, test = (read_patients(file, catalog, encoding) for file in files)
    name = folder.resolve().name
    return Dataset(name, catalog, train, validation, test, _LIMIT, links=links, credit=CREDIT)


@contextmanager
def _entries(path: Path) -> Iterator[dict[str, Any]]:
    """A JSON file's content. Whatever is amiss with it in the block is blamed on the file."""
    try:
        yield json.loads(path.read_bytes())
    except KeyError as error:
        raise DataError(f"{path}: an entry has no {error}.") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise DataError(f"{path}: not DDXPlus's JSON: {error}.") from error


def _finding(entry: dict[str, Any], evidences: dict[str, Any]) -> Finding:
    id, parent = entry["name"], entry["code_question"]
    options = tuple(map(str, entry["possible-values"]))
    default: str | None = str(entry["default_value"])
    if entry["data_type"] == "B":
        kind, options, default = Kind.BINARY, (), None
    elif entry["data_type"] == "M" and id not in _TRAVEL:
        kind, options = Kind.MULTIPLE, tuple(option for option in options if option != default)
    else:
        kind = Kind.SCALE if all(option.isdigit() for option in options) else Kind.SINGLE
    parent = parent if parent != id and parent in evidences else None
    return Finding(id, kind, options, default, parent, bool(entry["is_antecedent"]))


def _finding_terms(
    evidences: dict[str, Any], language: str
) -> tuple[dict[str, Term], dict[str, Term]]:
    """The data set's own words, for the codes that askdx has none for."""
    questions = {entry["name"]: entry[f"question_{language}"] for entry in evidences.values()}
    options = {
        option: Term(meaning[language])
        for entry in evidences.values()
        for option, meaning in entry["value_meaning"].items()
    }
    return {id: Term(text, text) for id, text in questions.items()}, options


def _condition(entry: dict[str, Any]) -> Condition:
    icd10 = entry["icd10-id"].upper().split(",")[0].strip()
    return Condition(entry["condition_name"], icd10=icd10, severity=int(entry["severity"]))


def _patients_file(folder: Path, split: str) -> Path | None:
    paths = (folder / f"release_{split}_patients{suffix}" for suffix in (".csv", "", ".zip"))
    return next((path for path in paths if path.is_file()), None)
