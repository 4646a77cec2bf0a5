"""Cases of one catalog, laid out for another: a model is scored on data that it never saw."""

import warnings
from collections.abc import Iterator

import numpy as np

from askdx.domain.arrays import Ints
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog
from askdx.errors import DataError, unknown


def aligned(cases: Cases, source: Catalog, target: Catalog) -> Cases:
    """Match by id. Findings that the target lacks are dropped; those it adds are not asked."""
    source_slots = {key: slot for slot, key in enumerate(_slot_keys(source))}
    slots = np.array([source_slots.get(key, -1) for key in _slot_keys(target)])
    conditions = np.array([target.condition_indices.get(c.id, -1) for c in source.conditions])
    if _is_identity(slots, source.slots.count) and _is_identity(conditions, len(target.conditions)):
        return cases

    if (slots < 0).all():
        raise DataError("The model and the data have no finding in common.")
    if (strangers := cases.condition[conditions[cases.condition] < 0]).size:
        error = unknown("condition", source.conditions[strangers[0]].id, target.condition_indices)
        raise DataError(f"{len(strangers)} cases have a condition that the model lacks. {error}")

    _warn_of_lost_options(source, target)

    def move(batch: Cases) -> Cases:
        differential = None
        if batch.differential is not None:
            differential = np.zeros((len(batch), len(target.conditions)), np.float32)
            differential[:, conditions[conditions >= 0]] = batch.differential[:, conditions >= 0]
        return Cases.of(
            conditions[batch.condition],
            batch.answers()[:, slots] * (slots >= 0),
            batch.opening()[:, slots] & (slots >= 0),
            batch.age,
            batch.sex,
            differential,
        )

    return Cases.join([move(batch) for batch in cases.batches() or [cases]])


def _warn_of_lost_options(source: Catalog, target: Catalog) -> None:
    """Two tables that are read apart can band one measurement differently."""
    shared = (f for f in source.findings if f.id in target.finding_indices)
    if lost := [f.id for f in shared if set(f.options) - set(target.finding(f.id).options)]:
        warnings.warn(
            f"The model lacks some of the data's options of {', '.join(map(repr, lost[:5]))}, so "
            "those answers are lost. Read a table with askdx.read(path, like=model.catalog).",
            stacklevel=4,
        )


def _slot_keys(catalog: Catalog) -> Iterator[tuple[str, str | None]]:
    for finding in catalog.findings:
        for option in finding.options or (None,):
            yield finding.id, option


def _is_identity(indices: Ints, count: int) -> bool:
    return np.array_equal(indices, np.arange(count))
