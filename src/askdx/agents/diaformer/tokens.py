"""From records and interviews to the tokens that Diaformer reads: one for each finding told."""

from typing import NamedTuple

import numpy as np

from askdx.domain.arrays import AGE_BANDS, NO, SEXES, YES, Bools, Codes, Floats, Ints, age_band
from askdx.domain.catalog import Catalog, Kind

_BINARY_ANSWERS = 2  # the first rows of the table of answers: yes and no, shared by all findings
PERSON_ROWS = len(AGE_BANDS) + len(SEXES) + 2  # each with one for unknown


class Tokens(NamedTuple):
    """A batch's tokens, end to end, and the order in which each patient's are read."""

    findings: Ints
    implicit: Bools  # not part of the opening
    # Each token's answer is a weighted bag of rows from the table of answers.
    answers: Ints
    weights: Floats
    offsets: Ints
    order: Ints  # [patients, longest]: indices of tokens, the opening's first; padded with any
    length: Ints  # [patients]
    explicit: Ints  # [patients]: how many of them are the opening's
    person: Ints  # [patients, 2]: the rows for the age band and the sex


class Tokeniser:
    """A finding is a token if it is positive; or, with `denials`, if it is a recorded "no"."""

    def __init__(self, catalog: Catalog, denials: bool) -> None:
        self.layout = layout = catalog.slots
        self.size = _BINARY_ANSWERS + layout.count
        kinds = np.array([finding.kind.value for finding in catalog.findings])[layout.finding]
        self._binary, scale = kinds == Kind.BINARY.value, kinds == Kind.SCALE.value
        self._deniable = self._binary & denials
        # A scale's number stretches one embedding, that of its first slot.
        slots, first = np.arange(layout.count), layout.start[layout.finding]
        self._row = _BINARY_ANSWERS + np.where(scale, first, slots)
        self._weight = np.where(scale, (slots - first + 1) / layout.width[layout.finding], 1)

    def told(self, answers: Codes) -> Codes:
        """[patients, slots]: the answers that make tokens, and 0 for the rest."""
        kept = ((answers == YES) & self.layout.positive) | ((answers == NO) & self._deniable)
        return np.where(kept, answers, np.int8(0))

    def lengths(self, told: Codes) -> Ints:
        counts: Ints = self.layout.reduce(np.logical_or, told != 0).sum(axis=1)
        return counts

    def __call__(
        self,
        told: Codes,
        opening: Bools,
        age: Floats,
        sex: Codes,
        rng: np.random.Generator | None = None,
    ) -> Tokens:
        """The implicit tokens come in the catalog's order, or are shuffled by `rng`."""
        layout = self.layout
        rows, slots = np.nonzero(told)
        keys = rows * len(layout.width) + layout.finding[slots]
        keys, offsets, sizes = np.unique(keys, return_index=True, return_counts=True)
        patients, findings = np.divmod(keys, len(layout.width))
        implicit = ~layout.reduce(np.logical_or, opening)[patients, findings]

        count = np.bincount(patients, minlength=len(told))
        ranks = findings if rng is None else rng.random(len(findings))
        order = np.zeros((len(told), count.max()), np.int64)
        order[np.arange(count.max()) < count[:, None]] = np.lexsort((ranks, implicit, patients))
        return Tokens(
            findings,
            implicit,
            answers=np.where(self._binary[slots], told[rows, slots] == NO, self._row[slots]),
            weights=(self._weight[slots] / np.repeat(sizes, sizes)).astype(np.float32),
            offsets=offsets,
            order=order,
            length=count,
            explicit=np.bincount(patients[~implicit], minlength=len(told)),
            person=np.column_stack([age_band(age) + 1, sex + len(AGE_BANDS) + 2]),
        )


def by_length(lengths: Ints, size: int) -> list[Ints]:
    """The patients in groups of similar length, which need little padding."""
    order = np.argsort(lengths, kind="stable")
    return [order[start : start + size] for start in range(0, len(order), size)]
