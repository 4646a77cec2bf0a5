"""Flat-DQN (Wei et al. 2018): one Q-network over every question and every diagnosis."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any, ClassVar

import numpy as np
from torch import nn

from askdx.agents.contract import Agent, Run, Weights
from askdx.agents.neural.budget import calibrated, stop_margin
from askdx.agents.neural.encoding import Encoding, snapshot
from askdx.agents.neural.networks import arrays_of, outputs, with_arrays
from askdx.agents.neural.patients import training_patients
from askdx.agents.neural.pool import Pool
from askdx.agents.neural.q_learning import PUBLISHED, SMALL_Q, QLearning, QSettings, best, explored
from askdx.agents.neural.training import Learner, Step, train
from askdx.domain.arrays import STOP, Bools, Floats, Ints
from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Dataset
from askdx.domain.state import State
from askdx.domain.transcript import Goal

# The public code's rewards. A wrong diagnosis earns 0. The network learns them in units of RIGHT.
RIGHT, HIT, AT_LIMIT = 20, 6, -100
_SHARPNESS = 200  # of the floor at 0 under a diagnosis's value


@dataclass(frozen=True)
class FlatDqnSettings(QSettings):
    paper: ClassVar[Mapping[str, Any]] = PUBLISHED
    small: ClassVar[Mapping[str, Any]] = SMALL_Q

    hidden: tuple[int, ...] = (256,)


class FlatDqn(Agent[FlatDqnSettings]):
    """Its actions are the findings, then the conditions. A condition ends the interview."""

    settings_type = FlatDqnSettings
    aims_at_budget = cheap_belief = True

    def __init__(
        self, catalog: Catalog, settings: FlatDqnSettings, weights: Weights, max_questions: int
    ) -> None:
        super().__init__(catalog, settings, weights, max_questions)
        self.encoding = Encoding.from_array(weights["encoding"])
        self.network = with_arrays(_network(catalog, settings, self.encoding), weights)

    @classmethod
    def learn(cls, data: Dataset, settings: FlatDqnSettings, run: Run) -> Weights:
        return calibrated(cls, data, settings, train(FlatDqnLearner, data, settings, run))

    def choose(self, state: State, goal: Goal) -> Ints:
        values, finding_count = self._values(state), len(self.catalog.findings)
        values[:, finding_count:] += stop_margin(self.weights, goal)
        actions = best(values, _legal(state))
        # The network knows nothing of a clinician's verdicts, which may have left one condition.
        undecided = state.possible.sum(axis=1) > 1
        return np.where((actions < finding_count) & undecided, actions, STOP)

    def weigh(self, state: State) -> Floats:
        """A diagnosis earns 1 or 0, so its value estimates its probability."""
        values = self._values(state)[:, len(self.catalog.findings) :].astype(np.float64)
        floored: Floats = np.logaddexp(0, _SHARPNESS * values)
        return floored

    def _values(self, state: State) -> Floats:
        return outputs(self.network, self.encoding(snapshot(state)))


class FlatDqnLearner(Learner[FlatDqnSettings]):
    def __init__(self, data: Dataset, settings: FlatDqnSettings, run: Run) -> None:
        super().__init__(data, settings, run)
        self.encoding = Encoding.of(data)
        network = _network(data.catalog, settings, self.encoding)
        self.q = QLearning(network, self.encoding, settings, self.rng)
        patients = training_patients(data, self.rng, settings)
        self.pool = Pool(data, settings.parallel, patients)
        self.pool.state.memory["hits"] = np.zeros(len(self.pool), np.int32)

    def step(self) -> Step:
        pool, state, gamma = self.pool, self.pool.state, self.settings.gamma
        finding_count, hits = len(self.data.catalog.findings), state.memory["hits"]
        before, legal = snapshot(state), _legal(state)
        actions = best(outputs(self.q.network, self.encoding(before)), legal)
        actions = explored(actions, legal, self.settings.epsilon_at(self.progress), self.rng)

        asking = np.flatnonzero(actions < finding_count)
        hit = pool.ask(asking, actions[asking])
        rewards = np.where(actions - finding_count == pool.condition, RIGHT, 0).astype(np.float32)
        rewards[asking] = HIT * hit + gamma * (hits[asking] + hit) - hits[asking]
        hits[asking] += hit
        at_limit = state.asked >= self.data.max_questions
        rewards[at_limit] = AT_LIMIT
        over = at_limit | (actions >= finding_count)

        losses = self.q.learn(
            self.progress,
            state=before,
            action=actions,
            reward=rewards / RIGHT,
            discount=np.float32(gamma) * ~over,
            next_state=snapshot(state),
            next_legal=_legal(state),
            verdicts=pool.condition[:, None] == np.arange(len(self.data.catalog.conditions)),
        )
        pool.renew(np.flatnonzero(over))
        return Step(int(over.sum()), float(rewards.sum()), fmean(losses) if losses else None)

    def agent(self) -> FlatDqn:
        weights = arrays_of(self.q.network) | {"encoding": self.encoding.to_array()}
        return FlatDqn(self.data.catalog, self.settings, weights, self.data.max_questions)


def _network(catalog: Catalog, settings: FlatDqnSettings, encoding: Encoding) -> nn.Module:
    actions = len(catalog.findings) + len(catalog.conditions)
    return settings.network(encoding.size(catalog.slots.count), actions)


def _legal(state: State) -> Bools:
    return np.concatenate([state.askable, state.possible], axis=1)
