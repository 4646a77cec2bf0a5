"""TPKA in an interview: one pass of the network for each round of questions."""

from functools import partial

import numpy as np

from askdx.agents.casande import Casande
from askdx.agents.contract import Run, Weights, among_possible
from askdx.agents.neural.budget import calibrated
from askdx.agents.neural.training import train
from askdx.agents.tpka import algorithms
from askdx.agents.tpka.learner import TpkaLearner
from askdx.agents.tpka.settings import TpkaSettings
from askdx.domain.arrays import STOP, Array, Floats, Ints
from askdx.domain.dataset import Dataset
from askdx.domain.state import Answers, Patients, State
from askdx.domain.transcript import Goal

# What one round hands to the next. It counts once a question of the round is answered, and is then
# copied to its second name. So a round that was planned and never asked leaves no trace, and a
# replay, which plans only the rounds that were asked, arrives at the same K.
_HANDED_ON = {
    name: f"last_{name}" for name in ("k_questions", "k_conditions", "shift", "began_at", "found")
}


class Tpka(Casande[TpkaSettings]):
    settings_type = TpkaSettings
    sequential = True

    @classmethod
    def learn(cls, data: Dataset, settings: TpkaSettings, run: Run) -> Weights:
        learner = partial(TpkaLearner, cls)
        return calibrated(cls, data, settings, train(learner, data, settings, run))

    def start(self, patients: Patients) -> State:
        state = super().start(patients)
        count, s = len(state), self.settings
        state.memory |= {
            "k_questions": np.full(count, s.k_questions[1]),
            "k_conditions": np.full(count, min(s.k_conditions[1], len(self.catalog.conditions))),
            "shift": np.zeros(count, np.float32),
            "began_at": state.asked.copy(),  # the questions asked before this round
            "found": np.zeros(count, np.int64),  # the positives known before it
            "round": np.full((count, min(s.k_questions[2], len(self.catalog.findings)) + 1), STOP),
            "possible": state.possible.copy(),  # when it was planned: a verdict since then ends it
        }
        _hand_on(state)
        return state

    def observe(self, state: State, answers: Answers, asked: bool = True) -> None:
        super().observe(state, answers, asked)
        if asked:
            _hand_on(state)
        else:
            state.memory["round"][:] = STOP

    def choose(self, state: State, goal: Goal) -> Ints:
        memory, rows = state.memory, np.arange(len(state))
        place = np.minimum(state.asked - memory["began_at"], memory["round"].shape[1] - 1)
        questions: Ints = memory["round"][rows, place]
        over = (questions == STOP) | ~state.askable[rows, questions]
        over |= (memory["possible"] != state.possible).any(axis=1)
        if len(due := over.nonzero()[0]):
            plan = self._next_round(state if len(due) == len(state) else state[due], goal)
            for name, planned in plan.items():
                memory[name][due] = planned
            questions[due] = plan["round"][:, 0]
        return questions

    def differential(self, state: State) -> Floats:
        """Algorithm 2's output: the top K, with K first grown until GTPA@K is high enough."""
        belief, s = self.belief(state), self.settings
        k = np.maximum(state.memory["last_k_conditions"], algorithms.conditions_needed(belief, s))
        return belief * algorithms.leading(belief, np.minimum(k, s.k_conditions[2]))

    def _next_round(self, state: State, goal: Goal) -> dict[str, Array]:
        s, rates = self.settings, self.weights["positive_rates"]
        last = {name: state.memory[kept] for name, kept in _HANDED_ON.items()}
        values, weights = self._pass(state, goal)
        belief = among_possible(weights, state)
        # Algorithm 2, line 9: what only ruled-out conditions show is no longer worth asking.
        values[:, :STOP][state.possible @ rates == 0] = -np.inf

        found = self.catalog.slots.positives(state.answers).sum(axis=1)
        recall = algorithms.estimated_recall(found, belief @ rates, state.askable)
        answered = state.asked - last["began_at"]
        precision = (found - last["found"]) * (answered > 0) / np.maximum(answered, 1)
        k = algorithms.adapt_questions(last["k_questions"], recall, precision, s)
        return {
            "k_questions": k,
            "k_conditions": algorithms.adapt_conditions(last["k_conditions"], belief, s),
            "shift": algorithms.adapt_shift(last["shift"], recall, s),
            "began_at": state.asked,
            "found": found,
            "round": algorithms.select_round(values, k, s),
            "possible": state.possible,
            "weights": weights,
            "current": np.ones(len(state), bool),
        }


def _hand_on(state: State) -> None:
    for name, kept in _HANDED_ON.items():
        state.memory[kept] = state.memory[name].copy()
