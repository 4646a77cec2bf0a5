"""What the planner learns from: counts by condition. They add up, so learning more is a sum."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from askdx.domain.arrays import (
    AGE_BANDS,
    NO,
    SEXES,
    UNSURE,
    YES,
    Array,
    Bools,
    Floats,
    Ints,
    age_band,
)
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Knowledge


@dataclass(frozen=True)
class Counts:
    """A child finding is counted only where its parent is present."""

    cases: Floats  # [conditions]
    yes: Floats  # [conditions, slots]
    no: Floats
    unsure: Floats
    positive: Floats  # [conditions, findings]
    age: Floats  # [conditions, age bands]
    sex: Floats  # [conditions, sexes]

    @classmethod
    def of_cases(cls, catalog: Catalog, cases: Cases) -> Self:
        layout = catalog.slots
        widths = (1, *[layout.count] * 3, len(layout.start), len(AGE_BANDS), len(SEXES))
        totals = [np.zeros((len(catalog.conditions), width), np.float32) for width in widths]
        for batch in cases.batches():
            answers = layout.without_inapplicable(batch.answers())
            flags = (
                np.ones((len(batch), 1), bool),
                answers == YES,
                answers == NO,
                answers == UNSURE,
                layout.positives(answers),
                age_band(batch.age)[:, None] == np.arange(len(AGE_BANDS)),
                batch.sex[:, None] == np.arange(len(SEXES)),
            )
            for total, flag in zip(totals, flags, strict=True):
                _add_by_condition(total, batch.condition, flag)
        return cls(totals[0][:, 0], *totals[1:])

    @classmethod
    def of_knowledge(cls, catalog: Catalog, knowledge: Knowledge, cases: float) -> Self:
        """As if each condition had been seen this many times."""
        layout, count = catalog.slots, len(catalog.conditions)
        yes = knowledge.yes.astype(np.float32)
        positive = 1 - layout.reduce(np.multiply, 1 - yes * layout.positive)
        for finding in np.flatnonzero(layout.pick_one):
            options, is_positive = (
                yes[:, layout.span(finding)],
                layout.positive[layout.span(finding)],
            )
            positive[:, finding] = options[:, is_positive].sum(axis=1).clip(max=1)
            options[:, ~is_positive] = 1 - positive[:, finding, None]
        # A finding that the table never mentions is unknown to it, rather than absent.
        weight = np.float32(cases) * (positive.max(axis=0) > 0)[layout.finding]

        def shares(table: Floats | None, width: int) -> Floats:
            return np.zeros((count, width)) if table is None else table * cases

        return cls(
            knowledge.prevalence * count * cases,
            yes * weight,
            (1 - yes) * weight,
            np.zeros_like(yes),
            positive * np.float32(cases),
            shares(knowledge.age, len(AGE_BANDS)),
            shares(knowledge.sex, len(SEXES)),
        )

    @classmethod
    def from_weights(cls, weights: Mapping[str, Array]) -> Self:
        return cls(*(weights[f"counts.{field.name}"] for field in fields(cls)))

    def seen(self, dialogues: bool) -> Floats:
        """What a count is out of. In dialogues silence is an answer; elsewhere it is missing."""
        return self.cases[:, None] if dialogues else self.yes + self.no

    def to_weights(self) -> dict[str, Array]:
        return {f"counts.{k}": v.astype(np.float32, copy=False) for k, v in vars(self).items()}

    def __add__(self, other: Self) -> Self:
        return type(self)(*(mine + vars(other)[name] for name, mine in vars(self).items()))

    def __sub__(self, other: Self) -> Self:
        return type(self)(*((mine - vars(other)[k]).clip(0) for k, mine in vars(self).items()))


def _add_by_condition(total: Floats, condition: Ints, flags: Bools) -> None:
    present, position = np.unique(condition, return_inverse=True)
    membership = position == np.arange(len(present))[:, None]
    total[present] += membership.astype(np.float32) @ flags.astype(np.float32)
