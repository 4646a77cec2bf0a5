"""TPKA's training: CASANDE's, with the Top-K rewards and the losses of equations 9 and 10."""

import numpy as np
from torch import Tensor

from askdx.agents.casande.learner import Batch, Bootstrap, CasandeLearner
from askdx.agents.tpka.agent import Tpka
from askdx.agents.tpka.rewards import TopKRewards
from askdx.agents.tpka.settings import TpkaSettings
from askdx.domain.arrays import Array, Floats
from askdx.domain.dataset import Dataset


class TpkaLearner(CasandeLearner[TpkaSettings]):
    agent_type = Tpka

    def learn_facts(self) -> dict[str, Array]:
        return super().learn_facts() | {"positive_rates": _positive_rates(self.data)}

    def make_rewards(self) -> TopKRewards:
        return TopKRewards(self.data.catalog, self.settings, self.facts["positive_rates"])

    def value_loss(self, logits: Tensor, goal: Bootstrap) -> Tensor:
        """Eq. 9, on the distributions' means, if the settings ask for it."""
        if not self.settings.squared_loss:
            return super().value_loss(logits, goal)
        support = self.network.policy.support
        wanted = goal.returns + goal.discount * (goal.later @ support)
        return (wanted - logits.softmax(dim=1) @ support).square() / 2

    def classifier_loss(self, belief: Tensor, batch: Batch) -> Tensor:
        """Eq. 10: half of CE_K."""
        return super().classifier_loss(belief, batch) / 2


def _positive_rates(data: Dataset) -> Floats:
    """[conditions, findings]: the share of training cases in which the finding is positive."""
    catalog = data.catalog
    counts = np.zeros((len(catalog.conditions), len(catalog.findings)), np.float32)
    for batch in data.train.batches():
        rows, findings = np.nonzero(catalog.slots.positives(batch.answers()))
        np.add.at(counts, (batch.condition[rows], findings), 1)
    counts /= np.bincount(data.train.condition, minlength=len(counts)).clip(min=1)[:, None]
    return counts
