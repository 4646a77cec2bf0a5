"""A tiny made-up domain with all four kinds of finding, for checks and first experiments."""

from dataclasses import replace

import numpy as np

from askdx.data.synthetic import draw_cases
from askdx.domain.arrays import YES, softmax
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog, Condition, Finding, Kind
from askdx.domain.dataset import Dataset, Knowledge

_CONDITIONS = 6
_SIGNS = 24  # two point to each condition; the other half are rare and say nothing


def toy_dataset(cases: int = 600, seed: int = 0) -> Dataset:
    """Six conditions in two groups, with severities and differentials. `cases` is train's size."""
    catalog = Catalog(
        findings=(
            Finding("fever"),
            Finding("pain"),
            Finding("site", Kind.MULTIPLE, ("head", "chest", "belly"), "nowhere", "pain"),
            Finding("intensity", Kind.SCALE, ("0", "1", "2", "3"), "0", "pain"),
            Finding("travel", Kind.SINGLE, ("none", "north", "south"), "none", antecedent=True),
            *(Finding(f"sign {number}") for number in range(_SIGNS)),
        ),
        conditions=tuple(
            Condition(f"illness {n}", group="AB"[n // 3], severity=(1, 3, 4)[n % 3])
            for n in range(_CONDITIONS)
        ),
    )
    yes = np.full((_CONDITIONS, catalog.slots.count), 0.02, np.float32)
    for number, row in enumerate(yes):
        group = number // 3
        fever, pain, site, intensity, travel, *signs = np.split(row, catalog.slots.start[1:])
        fever[:], pain[:] = (0.9, 0.3) if group else (0.2, 0.9)
        site[number % 3] = 0.7
        intensity[:] = (0, 0.2, 0.3, 0.5) if group else (0, 0.5, 0.3, 0.2)
        travel[:] = (0.8, 0.1, 0.1)
        signs[2 * number][:], signs[2 * number + 1][:] = 0.8, 0.5
    knowledge = Knowledge(
        yes,
        prevalence=np.full(_CONDITIONS, 1 / _CONDITIONS),
        age=np.ones((_CONDITIONS, 8)) / 8,
        sex=np.ones((_CONDITIONS, 2)) / 2,
    )

    def draw(count: int) -> Cases:
        drawn = draw_cases(catalog, knowledge, count, rng)
        # A doctor's list: the conditions that share the most findings with the record.
        overlap = (drawn.answers() == YES).astype(np.float32) @ yes.T
        return replace(drawn, differential=softmax(3 * overlap))

    rng = np.random.default_rng(seed)
    return Dataset("toy", catalog, draw(cases), draw(cases // 3), draw(cases // 2), max_questions=8)
