"""Rainbow's value distributions (Hessel et al. 2018): dueling heads and n-step targets."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from askdx.agents.neural.networks import DEVICE, mlp


class DuelingHead(nn.Module):
    """Each action's distribution of returns, over evenly spaced atoms."""

    support: Tensor

    def __init__(
        self,
        inputs: int,
        hidden: Sequence[int],
        actions: int,
        atoms: int,
        returns: tuple[float, float],
    ) -> None:
        super().__init__()
        self.value = mlp(inputs, hidden, atoms)
        self.advantage = mlp(inputs, hidden, atoms * actions)
        support = torch.linspace(*returns, atoms, device=DEVICE)
        self.register_buffer("support", support, persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        """[states, atoms, actions] logits. With actions last, a softmax over atoms vectorises."""
        advantage: Tensor = self.advantage(features).view(len(features), len(self.support), -1)
        baseline: Tensor = self.value(features).float() - advantage.mean(dim=2)
        return advantage + baseline[:, :, None]

    def expected(self, logits: Tensor) -> Tensor:
        """[states, actions]: the Q-values."""
        return (logits.softmax(dim=1) * self.support[:, None]).sum(dim=1)


def of_actions(logits: Tensor, actions: Tensor) -> Tensor:
    """[states, atoms]: the logits of one action in each state."""
    return logits.gather(2, actions[:, None, None].expand(-1, logits.shape[1], 1))[:, :, 0]


def n_step_return(rewards: Tensor, steps_left: Tensor, gamma: float) -> tuple[Tensor, Tensor]:
    """From [states, n] rewards, their discounted sum, and the discount on the value after them.

    `steps_left` counts the episode's steps that follow the first. Later rewards are ignored.
    """
    n = rewards.shape[1]
    ahead = torch.arange(n, device=rewards.device)
    within = ahead <= steps_left[:, None]
    return (rewards * within * gamma**ahead).sum(dim=1), (steps_left >= n) * gamma**n


def projected(returns: Tensor, discount: Tensor, later: Tensor, support: Tensor) -> Tensor:
    """The distribution of `returns + discount * later`, moved onto the nearest two atoms."""
    moved = (returns[:, None] + discount[:, None] * support).clamp(support[0], support[-1])
    closeness = 1 - (moved[:, :, None] - support).abs() / (support[1] - support[0])
    return (later[:, :, None] * closeness.clamp(min=0)).sum(dim=1)
