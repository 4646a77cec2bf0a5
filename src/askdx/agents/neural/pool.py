"""Hundreds of training dialogues, stepped at once."""

from typing import Any

import numpy as np

from askdx.agents.neural.patients import Draw
from askdx.agents.neural.resumable import Resumable
from askdx.domain.arrays import Bools, Floats, Ints
from askdx.domain.cases import Cases
from askdx.domain.dataset import Dataset
from askdx.domain.state import State
from askdx.simulation.simulator import Simulator

_WAITING_SLOTS = 2**20  # bounds the records that are unpacked ahead of their turn


class Pool(Resumable):
    """A fixed number of seats, each with a dialogue. A new patient takes a seat that is freed.

    Policies may read `state`. Rewards and losses may also read `condition`, `targets` and what
    `ask` returns, which come from the hidden record.
    """

    def __init__(self, data: Dataset, size: int, draw: Draw) -> None:
        self._data, self._draw = data, draw
        self._waiting = max(size, _WAITING_SLOTS // data.catalog.slots.count)
        self._admit(draw(size), seated=size)
        self.state = State.begin(data.catalog, self.simulator.patients(self.case))

    def __len__(self) -> int:
        return len(self.case)

    @property
    def condition(self) -> Ints:
        """Each seat's true condition."""
        return self.simulator.cases.condition[self.case]

    def targets(self, seats: Ints) -> Floats:
        """[seats, conditions]: the differential, or the label where there is none."""
        return self.simulator.cases[self.case[seats]].targets(len(self._data.catalog.conditions))

    def exhausted(self) -> Bools:
        """The seats at the question limit, or with nothing left to ask."""
        state = self.state
        spent: Bools = (state.asked >= self._data.max_questions) | ~state.askable.any(axis=1)
        return spent

    def ask(self, seats: Ints, findings: Ints) -> Bools:
        """Put a question to each of these seats, in rising order. Returns which were hits."""
        said = self.simulator.answer(self.case[seats], findings)
        self.state.record(said._replace(rows=seats[said.rows]))
        self.state.asked[seats] += 1
        return said.hits(self._data.catalog, len(seats), self._data.dialogues)

    def renew(self, seats: Ints) -> None:
        """Give these seats to new patients. Their rows of `state.memory` become 0."""
        if not len(seats):
            return
        if self._next + len(seats) > len(self.simulator.cases):
            present = self.simulator.cases[self.case]
            self._admit(Cases.join([present, self._draw(self._waiting)]), seated=len(self))
        self.case[seats] = np.arange(self._next, self._next + len(seats))
        self._next += len(seats)
        fresh = State.begin(self._data.catalog, self.simulator.patients(self.case[seats]))
        fresh.memory = {name: np.zeros_like(kept[:1]) for name, kept in self.state.memory.items()}
        self.state[seats] = fresh

    def state_dict(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self.state).items() if name != "catalog"}
        return {"own": super().state_dict(), "cases": vars(self.simulator.cases), "state": state}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._admit(Cases(**state["cases"]), seated=len(self))
        vars(self.state).update(state["state"])
        super().load_state_dict(state["own"])

    def _admit(self, cases: Cases, seated: int) -> None:
        self.simulator = Simulator(self._data.catalog, cases)
        self.case: Ints = np.arange(seated)  # each seat's row in the simulator
        self._next = seated
