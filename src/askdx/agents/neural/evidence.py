"""CASANDE's inputs: +1 for yes, -1 for no, and a scale as one number."""

import numpy as np

from askdx.agents.contract import Weights
from askdx.agents.neural.encoding import EXTRAS, Encoding
from askdx.domain.arrays import YES, Array, Codes, Floats
from askdx.domain.catalog import Catalog, Kind
from askdx.domain.dataset import Dataset

_FAINT_NO = 0.2


class Evidence:
    """Turns snapshots into inputs. An option or finding that no training case has gets none."""

    def __init__(self, catalog: Catalog, weights: Weights) -> None:
        """`weights` holds what `Evidence.fit` returned."""
        layout, no = catalog.slots, weights["no"]
        scales = np.array([finding.kind is Kind.SCALE for finding in catalog.findings])
        graded = scales[layout.finding]
        plain = np.flatnonzero(~graded & (no < 0))
        self._signed = Encoding.from_array(weights["encoding"])
        self._columns = np.concatenate([plain, EXTRAS])
        self._floor = np.pad(no[plain], (0, self._signed.size(len(plain)) - len(plain)))

        # A scale reads (position + 1) / options.
        self._steps = np.flatnonzero(graded)
        owner = layout.finding[self._steps]
        height = (self._steps - layout.start[owner] + 1) / layout.width[owner]
        by_scale = owner[:, None] == np.flatnonzero(scales)
        self._heights = (height[:, None] * by_scale).astype(np.float32)
        self.size = len(self._floor) + by_scale.shape[1]

    @staticmethod
    def fit(
        data: Dataset, *, faint_no: bool, turn: bool = True, exact_age: bool = False
    ) -> dict[str, Array]:
        """The arrays to keep among the agent's weights.

        With `faint_no`, a no reads -0.2, shared among a finding's options. At -1 each, the 163
        body sites that a patient did not name drown the one that they did.
        """
        layout = data.catalog.slots
        seen = np.any([(batch.answers() == YES).any(axis=0) for batch in data.train.batches()], 0)
        no = _FAINT_NO / layout.width[layout.finding] if faint_no else 1
        return {
            "encoding": Encoding.of(data, signed=True, turn=turn, exact_age=exact_age).to_array(),
            "no": np.where(seen, -no, 0).astype(np.float32),
        }

    def __call__(self, snapshots: Codes) -> Floats:
        inputs = np.empty((len(snapshots), self.size), np.float32)
        signed = self._signed(snapshots.take(self._columns, axis=1))
        np.maximum(signed, self._floor, out=inputs[:, : len(self._floor)])
        inputs[:, len(self._floor) :] = (snapshots.take(self._steps, axis=1) == YES) @ self._heights
        return inputs
