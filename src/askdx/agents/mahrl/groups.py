"""The groups of conditions, each with the findings that its worker may ask about."""

import json
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from askdx.agents.contract import Weights
from askdx.agents.mahrl.knowledge import edge_weights
from askdx.agents.neural.encoding import EXTRAS
from askdx.domain.arrays import NO, Array, Bools, Floats, Ints
from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Dataset, Knowledge

# Where each ICD-10 chapter starts, and its number.
_CHAPTERS = {
    **{"A": 1, "C": 2, "D5": 3, "E": 4, "F": 5, "G": 6, "H": 7, "H6": 8, "I": 9, "J": 10, "K": 11},
    **{"L": 12, "M": 13, "N": 14, "O": 15, "P": 16, "Q": 17, "R": 18, "S": 19, "U": 22, "V": 20},
    "Z": 21,
}
_OWN_ODDS = 6  # a condition's own finding has this many times its odds in the median condition


class Group(NamedTuple):
    conditions: Ints
    findings: Ints
    columns: Ints  # of a snapshot: these findings' slots, age, sex and the turn
    edges: Floats  # [its conditions, its findings]: its knowledge graph

    @property
    def slot_count(self) -> int:
        return len(self.columns) - len(EXTRAS)


class Groups(NamedTuple):
    names: tuple[str, ...]
    of_condition: Ints
    findings: Bools  # [groups, findings]
    edges: Floats  # [conditions, findings]

    @classmethod
    def of(cls, data: Dataset, note: Callable[[str], None]) -> Self:
        """A group's findings are those that are recorded for its training patients."""
        table = data.knowledge if data.synthetic else None
        present, recorded = _counts(data) if table is None else _rates(data.catalog, table)
        labels = _labels(data.catalog, present, note)
        names = tuple(sorted(set(labels), key=lambda name: (len(name), name)))
        of_condition = np.array([names.index(label) for label in labels])
        findings = np.array([recorded[of_condition == g].any(axis=0) for g in range(len(names))])
        findings[~findings.any(axis=1)] = True  # a group without cases: nothing narrows it
        return cls(names, of_condition, findings, edge_weights(present))

    @classmethod
    def from_arrays(cls, weights: Weights) -> Self:
        names, *arrays = (weights[f"groups.{name}"] for name in cls._fields)
        return cls(tuple(json.loads(names.tobytes())), *arrays)

    def to_arrays(self) -> dict[str, Array]:
        names = np.frombuffer(json.dumps(self.names).encode(), np.uint8)
        return {f"groups.{key}": part for key, part in (self._asdict() | {"names": names}).items()}

    def each(self, catalog: Catalog) -> list[Group]:
        groups = []
        for number, asks in enumerate(self.findings):
            conditions, findings = np.flatnonzero(self.of_condition == number), np.flatnonzero(asks)
            columns = np.concatenate([catalog.slots.of(findings), EXTRAS])
            groups.append(Group(conditions, findings, columns, self.edges[conditions][:, findings]))
        return groups


def icd10_chapter(code: str) -> int:
    starts = list(_CHAPTERS)
    return _CHAPTERS[starts[bisect_right(starts, code.strip().upper()) - 1]]


def _counts(data: Dataset) -> tuple[Floats, Bools]:
    """[conditions, findings]: how many patients have each, and whether any record mentions it."""
    layout, condition_count = data.catalog.slots, len(data.catalog.conditions)
    present = np.zeros((condition_count, len(data.catalog.findings)))
    denied = np.zeros(present.shape, bool)
    for cases in data.train.batches():
        answers = cases.answers()
        rows, findings = np.nonzero(layout.positives(answers))
        np.add.at(present, (cases.condition[rows], findings), 1)
        if data.dialogues:
            rows, slots = np.nonzero(answers == NO)
            denied[cases.condition[rows], layout.finding[slots]] = True
    return present, denied | (present > 0)


def _rates(catalog: Catalog, table: Knowledge) -> tuple[Floats, Bools]:
    """Like `_counts`, but a finding that any patient may have by chance is not the condition's."""
    rates = catalog.slots.reduce(np.maximum, table.yes * catalog.slots.positive)
    usual = np.median(rates, axis=0)
    own = rates * (1 - usual) > _OWN_ODDS * usual * (1 - rates)
    return rates * own, own


def _labels(catalog: Catalog, present: Floats, note: Callable[[str], None]) -> list[str]:
    """Each condition's group: the data's own, else its ICD-10 chapter, else its cluster."""
    count = len(catalog.conditions)
    labels = [condition.group for condition in catalog.conditions if condition.group]
    if len(labels) == count:
        return labels
    lack = f"{count - len(labels)} conditions have no group" if labels else "The data has no groups"
    source = "the conditions' ICD-10 chapters"
    labels = [f"chapter {icd10_chapter(c.icd10)}" for c in catalog.conditions if c.icd10]
    if len(labels) < count or len(set(labels)) == 1:
        source = "clustering the conditions by their findings"
        labels = [f"cluster {number}" for number in _clusters(present)]
    note(f"{lack}, so {len(set(labels))} groups were derived from {source}.")
    return labels


def _clusters(present: Floats) -> Ints:
    """About √conditions clusters, by Ward's method on the Hellinger distance between profiles."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(present) == 1:
        return np.ones(1, np.int64)
    tree = linkage(np.sqrt(edge_weights(present)), "ward")
    numbers: Ints = fcluster(tree, round(len(present) ** 0.5), "maxclust")
    return numbers
