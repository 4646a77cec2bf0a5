"""Equations 2 to 8: CASANDE's rewards, narrowed to the top K."""

from collections.abc import Mapping

import torch
from torch import Tensor

from askdx.agents.casande.rewards import (
    PAPER_LIMIT,
    Rewards,
    Transitions,
    cross_entropy,
    jensen_shannon,
)
from askdx.agents.neural.networks import array, tensor
from askdx.agents.tpka.algorithms import leading
from askdx.agents.tpka.settings import TpkaSettings
from askdx.domain.arrays import STOP, Array, Floats
from askdx.domain.catalog import Catalog


class TopKRewards(Rewards[TpkaSettings]):
    """Equations 2, 5, 7 and 8 keep CASANDE's form. What they are made of changes."""

    remembered = ("k_questions", "k_conditions", "shift", "round")

    def __init__(self, catalog: Catalog, settings: TpkaSettings, positive_rates: Floats) -> None:
        super().__init__(catalog, settings)
        self.rates = tensor(positive_rates)

    def weights(self, steps: Transitions) -> tuple[Tensor, Tensor]:
        """One minus eq. 4 and eq. 6, which as printed run against the paper's prose.

        Algorithm 3 then shifts weight from one to the other.
        """
        s = self.settings
        k_questions, k_conditions, shift = (
            tensor(steps.memory[name]) for name in ("k_questions", "k_conditions", "shift")
        )
        explore = 1 - torch.sigmoid(s.alpha * (steps.turn - s.beta * (k_questions + k_conditions)))
        confirm = steps.turn / (PAPER_LIMIT - s.confirmation_gamma * k_conditions).clamp(min=1)
        return (explore + shift).clamp(0, 1), (confirm.clamp(max=1) - shift).clamp(0, 1)

    def depth(self, steps: Transitions) -> Tensor:
        """Eq. 3: how far the chances of the round's findings moved, and of the top conditions."""
        asked = tensor(steps.memory["round"])
        chances = ((b @ self.rates).gather(1, asked.clamp(min=0)) for b in steps[:2])
        findings = jensen_shannon(*chances) * (asked != STOP)
        conditions = jensen_shannon(steps.before, steps.after) * _top(steps.before, steps.memory)
        return findings.sum(dim=1) + conditions.sum(dim=1)

    def cross_entropy(
        self, belief: Tensor, truth: Tensor, ranking: Tensor, memory: Mapping[str, Array]
    ) -> Tensor:
        """CE_K, with the rest in one bucket: else it would pay to push a true condition off."""
        top = _top(ranking, memory)
        rest = ((shares * ~top).sum(dim=1, keepdim=True) for shares in (belief, truth))
        return cross_entropy(belief, truth * top) + cross_entropy(*rest)


def _top(belief: Tensor, memory: Mapping[str, Array]) -> Tensor:
    return tensor(leading(array(belief), memory["k_conditions"]))
