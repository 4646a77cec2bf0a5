"""CASANDE in an interview: one pass of the network for each question."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from askdx.agents.casande.learner import CasandeLearner
from askdx.agents.casande.network import Network, Networked
from askdx.agents.casande.settings import CasandeSettings, SettingsT
from askdx.agents.contract import Run, Weights, among_possible
from askdx.agents.neural.budget import calibrated, stop_margin
from askdx.agents.neural.encoding import snapshot
from askdx.agents.neural.evidence import Evidence
from askdx.agents.neural.networks import array, tensor, with_arrays
from askdx.agents.neural.training import train
from askdx.domain.arrays import STOP, Floats, Ints
from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Dataset
from askdx.domain.state import Answers, Patients, State
from askdx.domain.transcript import Goal

_MARGIN_UNIT = 8  # budgets' margins are made for values near 1, and an interview earns about 25


class Casande(Networked[SettingsT]):
    settings_type = CasandeSettings
    aims_at_budget = cheap_belief = True

    def __init__(
        self, catalog: Catalog, settings: SettingsT, weights: Weights, max_questions: int
    ) -> None:
        super().__init__(catalog, settings, weights, max_questions)
        self.evidence = Evidence(catalog, weights)
        self.network = with_arrays(Network(catalog, self.evidence.size, settings), weights)

    @classmethod
    def learn(cls, data: Dataset, settings: SettingsT, run: Run) -> Weights:
        learner = partial(CasandeLearner[SettingsT], cls)
        return calibrated(cls, data, settings, train(learner, data, settings, run))

    def start(self, patients: Patients) -> State:
        state = super().start(patients)
        state.memory = {
            "weights": np.zeros(state.possible.shape, np.float32),  # of the network's last pass
            "current": np.zeros(len(state), bool),  # nothing has been said since
        }
        return state

    def observe(self, state: State, answers: Answers, asked: bool = True) -> None:
        super().observe(state, answers, asked)
        state.memory["current"][:] = False

    def choose(self, state: State, goal: Goal) -> Ints:
        values, state.memory["weights"] = self._pass(state, goal)
        state.memory["current"][:] = True
        actions = values.argmax(axis=1)
        return np.where(actions == len(self.catalog.findings), STOP, actions)

    def weigh(self, state: State) -> Floats:
        if state.memory["current"].all():
            return state.memory["weights"]
        with torch.inference_mode():
            return self._weights(self._features(state))

    def belief_when_chosen(self, state: State) -> Floats:
        return among_possible(state.memory["weights"], state)

    @torch.inference_mode()
    def _pass(self, state: State, goal: Goal) -> tuple[Floats, Floats]:
        """The Q-values, with -inf for what cannot be asked, and the classifier's weights."""
        features = self._features(state)
        values = array(self.network.values(features))
        values[:, :STOP][~state.askable] = -np.inf
        values[:, STOP] += _MARGIN_UNIT * stop_margin(self.weights, goal)
        return values, self._weights(features)

    def _weights(self, features: Tensor) -> Floats:
        return array(self.network.log_belief(features).exp())

    def _features(self, state: State) -> Tensor:
        features: Tensor = self.network.encoder(tensor(self.evidence(snapshot(state))))
        return features
