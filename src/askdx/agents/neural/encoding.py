"""From what is known of a patient to a network's inputs, by way of a few bytes for replay."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from askdx.domain.arrays import (
    AGE_BANDS,
    AGE_STEPS,
    MAX_AGE,
    NO,
    SEXES,
    UNSURE,
    YES,
    Array,
    Codes,
    Floats,
    age_band,
)
from askdx.domain.dataset import Dataset
from askdx.domain.state import State

# The columns of a snapshot that follow the slots.
AGE, SEX, TURN = EXTRAS = (-3, -2, -1)
_LAST_TURN = np.iinfo(np.int8).max

# A row of inputs for each age, without and with `exact_age`. The last row is for an unknown one.
_YEARS = np.append(np.arange(MAX_AGE + 1), np.nan)[:, None]
_BANDS = age_band(_YEARS) == np.arange(len(AGE_BANDS))
_AGE_INPUTS = _BANDS, np.hstack([_BANDS, _YEARS >= AGE_STEPS, np.nan_to_num(_YEARS / 50)])


def snapshot(state: State) -> Codes:
    """[patients, slots + 3]: the answers, the age in years or -1, the sex, and the turn."""
    return snapshot_of(state.answers, state.age, state.sex, state.asked)


def snapshot_of(answers: Codes, age: Floats, sex: Codes, asked: Array | int = 0) -> Codes:
    rows = np.empty((len(answers), answers.shape[1] + len(EXTRAS)), np.int8)
    rows[:, :AGE] = answers
    rows[:, AGE] = np.fmax(np.minimum(age, MAX_AGE), -1)
    rows[:, SEX], rows[:, TURN] = sex, np.minimum(asked, _LAST_TURN)
    return rows


@dataclass(frozen=True)
class Encoding:
    """Turns snapshots into inputs. They may be cut down to some slots, followed by `EXTRAS`.

    What the training cases never show gets no input, as its weights would stay random. So a model
    of data without ages ignores a live patient's, and takes "don't know" as not asked.
    """

    signed: bool  # one input a slot, +1 or -1; otherwise one for yes and one for no
    unsure: bool  # one more input a slot, for "don't know"
    age: bool
    sex: bool
    turns: int  # the last input is the questions so far over this; 0 leaves it out
    exact_age: bool = False  # beside its band, the age as a number and as `AGE_STEPS`

    @classmethod
    def of(
        cls, data: Dataset, *, signed: bool = False, turn: bool = True, exact_age: bool = False
    ) -> Self:
        records = (batch.answers() for batch in data.train.batches())
        return cls(
            signed=signed,
            unsure=any(((record != YES) & (record != NO)).any() for record in records),
            age=bool(np.isfinite(data.train.age).any()),
            sex=bool((data.train.sex >= 0).any()),
            turns=max(data.max_questions, 1) if turn else 0,
            exact_age=exact_age,
        )

    @classmethod
    def from_array(cls, array: Array) -> Self:
        return cls(*array.tolist())

    def to_array(self) -> Array:
        """For the agent's weights."""
        return np.array(astuple(self), np.int64)

    def size(self, slots: int) -> int:
        return len(self(np.zeros((1, slots + len(EXTRAS)), np.int8))[0])

    def __call__(self, snapshots: Codes) -> Floats:
        answers = snapshots[:, :AGE]
        yes, no = answers == YES, answers == NO
        parts = [yes.view(np.int8) - no.view(np.int8)] if self.signed else [yes, no]
        if self.unsure:
            parts.append(answers >= UNSURE)
        if self.age:
            parts.append(_AGE_INPUTS[self.exact_age][snapshots[:, AGE]])
        if self.sex:
            parts.append(snapshots[:, SEX, None] == np.arange(len(SEXES)))
        if self.turns:
            parts.append(np.minimum(snapshots[:, TURN, None] / np.float32(self.turns), 1))
        inputs: Floats = np.concatenate(parts, axis=1, dtype=np.float32)
        return inputs
