"""SD, MZ-4, Dxy and MZ-10: each case lists its explicit and implicit symptoms."""

import json
import pickle
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from askdx.data.public import credit_for
from askdx.domain.arrays import NO, NOT_ASKED, UNSURE, YES
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog, Condition, Finding
from askdx.domain.dataset import SPLITS, Dataset
from askdx.errors import DataError

_PICKLES = (".p", ".pk", ".pkl", ".pickle")
_JSON_SPLITS = {"train": "train_set.json", "validation": "dev_set.json", "test": "test_set.json"}
_CODES: dict[object, int] = {True: YES, False: NO, "1": YES, "0": NO, "2": UNSURE}
_SYNTHETIC_LIMIT, _DIALOGUE_LIMIT = 28, 10
# MZ-10 has no groups of its own. Its six other conditions are respiratory.
_MZ10_GROUPS = {
    "新生儿黄疸": "jaundice",
    "小儿便秘": "constipation",
    "小儿消化不良": "digestive",
    "小儿腹泻": "digestive",
}


class _Record(NamedTuple):
    condition: str
    group: str | None
    explicit: Mapping[str, object]
    implicit: Mapping[str, object]


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names {module}.{name}, and only plain data is read")


def recognises(path: Path) -> bool:
    if path.is_dir():
        return any((path / name).exists() for name in ("goal_set.p", *_JSON_SPLITS.values()))
    return path.suffix.lower() in _PICKLES or path.name in _JSON_SPLITS.values()


def read(path: Path) -> Dataset:
    folder = path if path.is_dir() else path.parent
    goal_set = path if path.suffix.lower() in _PICKLES else folder / "goal_set.p"
    splits = _read_goal_set(goal_set) if goal_set.is_file() else _read_json_splits(folder)
    records = [record for split in splits.values() for record in split]
    if not records:
        raise DataError(f"{path}: there are no cases in it.")
    groups = {record.condition: record.group for record in records}
    symptoms = {name for record in records for told in record[2:] for name in told}
    catalog = Catalog(
        findings=tuple(Finding(name) for name in sorted(symptoms)),
        conditions=tuple(Condition(name, group=groups[name]) for name in sorted(groups)),
    )
    # SD lists only what is present, and the rest is truly absent. Real dialogues record denials.
    real = any(_CODES[v] != YES for record in records for told in record[2:] for v in told.values())
    files = (goal_set, *(folder / name for name in _JSON_SPLITS.values()))
    train, validation, test = (_cases(catalog, splits.get(name, []), real) for name in SPLITS)
    return Dataset(
        folder.resolve().name,
        catalog,
        train,
        validation,
        test,
        max_questions=_DIALOGUE_LIMIT if real else _SYNTHETIC_LIMIT,
        dialogues=real,
        credit=credit_for(next(file for file in files if file.is_file())),
        notes=(f"A symptom that a case does not list is {'unknown' if real else 'absent'}.",),
    )


def _read_goal_set(path: Path) -> dict[str, list[_Record]]:
    try:
        with path.open("rb") as file:
            content = _PlainUnpickler(file).load()
    except Exception as error:  # a damaged pickle can raise nearly anything
        reason = " ".join(str(error).split()).rstrip(".")
        raise DataError(f"{path}: not a readable goal set: {reason}.") from error
    if not isinstance(content, dict):
        raise DataError(f"{path}: a goal set maps train, validate and test to lists of cases.")

    def record(case: Any) -> _Record:
        goal, group = case["goal"], case.get("group_id")
        return _Record(
            case["disease_tag"],
            None if group is None else str(group),
            goal["explicit_inform_slots"],
            goal["implicit_inform_slots"],
        )

    keys = {
        "train": "train",
        "validation": "dev" if "dev" in content else "validate",
        "test": "test",
    }
    return {
        split: _checked(f"{path}, {key}", content.get(key, []), record)
        for split, key in keys.items()
    }


def _read_json_splits(folder: Path) -> dict[str, list[_Record]]:
    def record(case: Any) -> _Record:
        return _Record(case["label"], None, case["exp_sxs"], case["imp_sxs"])

    splits = {}
    for split, name in _JSON_SPLITS.items():
        if (path := folder / name).exists():
            try:
                content = json.loads(path.read_bytes())
            except ValueError as error:
                raise DataError(f"{path}: not valid JSON: {error}.") from error
            splits[split] = _checked(str(path), content, record)
    if _MZ10_GROUPS.keys() <= {case.condition for cases in splits.values() for case in cases}:
        for cases in splits.values():
            cases[:] = [
                case._replace(group=_MZ10_GROUPS.get(case.condition, "respiratory"))
                for case in cases
            ]
    return splits


def _checked(where: str, cases: object, convert: Callable[[Any], _Record]) -> list[_Record]:
    if not isinstance(cases, list):
        raise DataError(f"{where}: expected a list of cases.")
    records = []
    for number, case in enumerate(cases, 1):
        try:
            record = convert(case)
            if not isinstance(record.condition, str):
                raise DataError(f"{where}, case {number}: its disease is {record.condition!r}.")
            for name, value in (*record.explicit.items(), *record.implicit.items()):
                if value not in _CODES or not isinstance(name, str):
                    raise DataError(f"{where}, case {number}: {name!r} has the value {value!r}.")
        except KeyError as error:
            raise DataError(f"{where}, case {number}: it has no {error}.") from error
        except (AttributeError, TypeError) as error:
            raise DataError(f"{where}, case {number}: not a case with symptom maps.") from error
        records.append(record)
    return records


def _cases(catalog: Catalog, records: list[_Record], real: bool) -> Cases:
    shape = (len(records), len(catalog.findings))
    answers = np.full(shape, NOT_ASKED if real else NO, np.int8)
    opening = np.zeros(shape, bool)
    column = catalog.finding_indices
    for row, record in enumerate(records):
        for name, value in record.implicit.items():
            answers[row, column[name]] = _CODES[value]
        for name, value in record.explicit.items():  # last: where both have it, this one stands
            answers[row, column[name]] = _CODES[value]
            opening[row, column[name]] = True
    conditions = np.array([catalog.condition_indices[record.condition] for record in records], int)
    return Cases.of(conditions, answers, opening)
