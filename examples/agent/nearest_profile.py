"""An agent that matches patients to each condition's usual findings."""

import numpy as np

import askdx
from askdx.domain.arrays import NO, STOP, YES, softmax


class NearestProfile(askdx.Agent):
    @classmethod
    def learn(cls, data, settings, run):
        """Each condition's profile: how often it shows each answer."""
        label = np.eye(len(data.catalog.conditions))[data.train.condition]
        yes = label.T @ (data.train.answers() == YES)
        return {"profiles": yes / label.sum(axis=0).clip(1)[:, None]}

    def weigh(self, state):
        """The more answers fit a profile, the likelier its condition."""
        signs = (state.answers == YES) - 0.3 * (state.answers == NO)
        return softmax(4 * signs @ self.weights["profiles"].T)

    def choose(self, state, goal):
        """Ask about the leading condition's commonest finding, until it is nearly certain."""
        belief = self.belief(state)
        profile = self.weights["profiles"][belief.argmax(axis=1)]
        usual = self.catalog.slots.reduce(np.maximum, profile)
        question = np.where(state.askable, usual, -1).argmax(axis=1)
        return np.where(belief.max(axis=1) < 0.95, question, STOP)
