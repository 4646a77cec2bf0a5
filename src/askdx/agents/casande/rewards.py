"""CASANDE's rewards: explore early, confirm late, rule out the severe, end on the right list."""

from collections.abc import Mapping
from typing import Generic, NamedTuple

import torch
from torch import Tensor

from askdx.agents.casande.settings import SettingsT
from askdx.agents.neural.networks import tensor
from askdx.domain.arrays import Array
from askdx.domain.catalog import Catalog
from askdx.simulation import metrics

LISTED = float(metrics.LISTED)
PAPER_LIMIT = 30  # the schedules are stretched from this many questions to the data's limit
_TINY = 1e-30


class Transitions(NamedTuple):
    """A batch of steps. The last step of every interview is a stop, even at the limit."""

    before: Tensor  # [steps, conditions]: the belief
    after: Tensor
    truth: Tensor  # the record's differential
    turn: Tensor  # the question's number, from 1, on a scale that ends at PAPER_LIMIT
    positive: Tensor  # the answer reported something
    final: Tensor
    memory: Mapping[str, Array]  # the agent's, when it decided


class Rewards(Generic[SettingsT]):
    remembered: tuple[str, ...] = ()  # what it reads of the agent's memory

    def __init__(self, catalog: Catalog, settings: SettingsT) -> None:
        self.settings = settings
        self.severe = tensor(catalog.severe)

    def __call__(self, steps: Transitions) -> Tensor:
        s = self.settings
        explore, confirm = self.weights(steps)
        question = (
            s.positive_reward * steps.positive
            - s.question_cost
            + s.exploration_reward * explore * self.depth(steps).clamp(0, 0.25)
            + s.confirmation_reward * confirm * (-self.cross_entropy_change(steps)).clamp(-2, 2)
            + s.severity_reward * self.severity(steps).clamp(-3.5, 2)
        )
        return torch.where(
            steps.final, s.classification_reward * self.classification(steps), question
        )

    def weights(self, steps: Transitions) -> tuple[Tensor, Tensor]:
        """w_Ex, which falls through 0.5 at question 4.6, and w_Co, which rises past it at 10.4."""
        x = 26 * steps.turn / PAPER_LIMIT - 13
        return 1 - torch.sigmoid(x + 9), torch.sigmoid(x + 4)

    def depth(self, steps: Transitions) -> Tensor:
        """How far the answer moved the belief."""
        return jensen_shannon(steps.before, steps.after).sum(dim=1)

    def cross_entropy_change(self, steps: Transitions) -> Tensor:
        """Negative when the belief came closer to the record's differential (TPKA's eq. 5)."""
        before = self.cross_entropy(steps.before, steps.truth, steps.before, steps.memory)
        after = self.cross_entropy(steps.after, steps.truth, steps.before, steps.memory)
        return self.settings.gamma * after - before

    def severity(self, steps: Transitions) -> Tensor:
        """The change in how many severe conditions are rightly off the list (TPKA's eq. 7)."""
        absent = self.severe & (steps.truth <= LISTED)
        before, after = ((absent & (b <= LISTED)).sum(dim=1) for b in (steps.before, steps.after))
        return (after != before) * (self.settings.gamma * after - before)

    def classification(self, steps: Transitions) -> Tensor:
        """How good the final list is, and its share of the severe conditions (TPKA's eq. 8)."""
        present = self.severe & (steps.truth > LISTED)
        ruled_in = (present & (steps.before > LISTED)).sum(dim=1) / present.sum(dim=1).clamp(min=1)
        error = self.cross_entropy(steps.before, steps.truth, steps.before, steps.memory)
        return self.settings.rule_in_reward * ruled_in - error

    def cross_entropy(
        self, belief: Tensor, truth: Tensor, ranking: Tensor, memory: Mapping[str, Array]
    ) -> Tensor:
        """Over all conditions. TPKA narrows it to those that lead in `ranking`."""
        return cross_entropy(belief, truth)


def cross_entropy(belief: Tensor, truth: Tensor) -> Tensor:
    return -(truth * (belief + _TINY).log()).sum(dim=1)


def jensen_shannon(first: Tensor, second: Tensor) -> Tensor:
    """Each element's term of the Jensen-Shannon divergence, in bits."""
    first, second = first + _TINY, second + _TINY
    middle = (first + second) / 2
    return (first * (first / middle).log2() + second * (second / middle).log2()) / 2
