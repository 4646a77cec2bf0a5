"""The disease classifiers: two-tier (equations 6 and 7), or HRL's flat one."""

from abc import ABC, abstractmethod

import numpy as np
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from askdx.agents.mahrl.groups import Group
from askdx.agents.mahrl.settings import MaHrlSettings
from askdx.agents.neural.encoding import Encoding, snapshot_of
from askdx.agents.neural.networks import mlp, outputs, tensor
from askdx.domain.arrays import NOT_ASKED, UNSURE, Codes, Floats, Ints, entropy, plogp, softmax
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog
from askdx.simulation.metrics import ratio


class Classifier(nn.Module, ABC):
    def __init__(self, groups: list[Group], encoding: Encoding, settings: MaHrlSettings) -> None:
        super().__init__()
        self.groups, self.encoding, self.settings = groups, encoding, settings
        condition_count = sum(len(group.conditions) for group in groups)
        self.membership = np.zeros((condition_count, len(groups)), np.float32)
        for number, group in enumerate(groups):
            self.membership[group.conditions, number] = 1

    @abstractmethod
    def probabilities(self, snapshots: Codes) -> Floats:
        """[patients, conditions]."""

    @abstractmethod
    def loss(self, snapshots: Codes, condition: Ints) -> Tensor: ...

    @abstractmethod
    def entropies(self, belief: Floats) -> tuple[Floats, Floats]:
        """Equations 8 and 9: the master's [patients], and the workers' [patients, groups]."""

    def by_group(self, belief: Floats) -> Floats:
        """[patients, groups]: each group's probability."""
        return belief @ self.membership

    def within_groups(self, belief: Floats) -> Floats:
        """[patients, conditions]: each condition's probability, given its group."""
        return ratio(belief, self.by_group(belief) @ self.membership.T)

    def _network(self, slots: int, hidden: tuple[int, ...], classes: int) -> nn.Module:
        dropout = self.settings.classifier_dropout
        return mlp(self.encoding.size(slots), hidden, classes, dropout, nn.LeakyReLU)

    def _cross_entropy(self, network: nn.Module, snapshots: Codes, label: Ints) -> Tensor:
        logits = network(tensor(self.encoding(snapshots)))
        return cross_entropy(logits, tensor(label.astype(np.int64)), reduction="sum")


class FlatClassifier(Classifier):
    def __init__(
        self, groups: list[Group], encoding: Encoding, settings: MaHrlSettings, slots: int
    ) -> None:
        super().__init__(groups, encoding, settings)
        self.network = self._network(slots, settings.classifier_hidden, len(self.membership))

    def probabilities(self, snapshots: Codes) -> Floats:
        return softmax(outputs(self.network, self.encoding(snapshots)))

    def loss(self, snapshots: Codes, condition: Ints) -> Tensor:
        return self._cross_entropy(self.network, snapshots, condition) / len(condition)

    def entropies(self, belief: Floats) -> tuple[Floats, Floats]:
        overall = entropy(belief)
        return overall, np.repeat(overall[:, None], len(self.groups), axis=1)


class TwoTierClassifier(Classifier):
    """A primary network names the group, and that group's secondary network the condition.

    A secondary reads its group's findings only: no training patient of the group has any other.
    """

    def __init__(
        self, groups: list[Group], encoding: Encoding, settings: MaHrlSettings, slots: int
    ) -> None:
        super().__init__(groups, encoding, settings)
        self.primary = self._network(slots, settings.classifier_hidden, len(groups))
        self.secondary = nn.ModuleList(
            self._network(group.slot_count, settings.secondary_hidden, len(group.conditions))
            for group in groups
        )

    def probabilities(self, snapshots: Codes) -> Floats:
        belief = softmax(outputs(self.primary, self.encoding(snapshots))) @ self.membership.T
        for group, network in zip(self.groups, self.secondary, strict=True):
            inputs = self.encoding(snapshots.take(group.columns, axis=1))
            belief[:, group.conditions] *= softmax(outputs(network, inputs))
        return belief

    def loss(self, snapshots: Codes, condition: Ints) -> Tensor:
        """Equation 6 on every patient, plus equation 7 for the patient's true group."""
        true_group = self.membership.argmax(axis=1)[condition]
        total = self._cross_entropy(self.primary, snapshots, true_group)
        for number in np.unique(true_group).tolist():
            group, rows = self.groups[number], true_group == number
            own = snapshots[rows].take(group.columns, axis=1)
            label = np.searchsorted(group.conditions, condition[rows])
            total = total + self._cross_entropy(self.secondary[number], own, label)
        return total / len(condition)

    def entropies(self, belief: Floats) -> tuple[Floats, Floats]:
        return entropy(self.by_group(belief)), -plogp(self.within_groups(belief)) @ self.membership


def partly_hidden(catalog: Catalog, cases: Cases, limit: int, rng: np.random.Generator) -> Codes:
    """Snapshots to pretrain on: each record's opening, and a random share of its other findings.

    The turn is random too, so that the classifier learns nothing from it.
    """
    share = rng.random((len(cases), 1), np.float32)
    shown = rng.random((len(cases), len(catalog.findings)), np.float32) < share
    answers = cases.answers()
    answers[answers == NOT_ASKED] = UNSURE
    answers *= shown.take(catalog.slots.finding, axis=1) | cases.opening()
    return snapshot_of(answers, cases.age, cases.sex, rng.integers(limit + 1, size=len(cases)))
