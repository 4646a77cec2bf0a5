"""Deep Q-learning over masked actions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn

from askdx.agents.neural.networks import Target, adam, descend, dropout_on, mlp, outputs, tensor
from askdx.agents.neural.precision import half_precision
from askdx.agents.neural.replay import Replay
from askdx.agents.neural.resumable import Resumable
from askdx.agents.neural.schedules import Pace, linear
from askdx.agents.neural.training import SMALL, TrainingSettings
from askdx.agents.settings import bounded
from askdx.domain.arrays import Array, Bools, Floats, Ints


@dataclass(frozen=True)
class QSettings(TrainingSettings):
    parallel: int = bounded(512, ge=1)  # dialogues stepped at once
    hidden: tuple[int, ...] = (128, 128)
    dropout: float = bounded(0.0, ge=0, lt=1)
    rate: float = bounded(2e-3, gt=0)
    last_rate_share: float = bounded(0.05, ge=0)  # the rates fall linearly to this share
    decay: float = bounded(0.0, ge=0)
    gamma: float = bounded(0.95, ge=0, le=1)
    first_epsilon: float = bounded(0.5, ge=0, le=1)
    epsilon: float = bounded(0.05, ge=0, le=1)  # reached halfway
    batch: int = bounded(256, ge=1)
    reuse: float = bounded(2.0, gt=0)  # how often a transition is learned from, on average
    buffer: int = bounded(50_000, ge=1)
    target_period: int = bounded(50, ge=1)  # updates between copies to the target network
    # The label tells what diagnosing would have earned, so learn that in every state replayed.
    hindsight: bool = True
    bfloat16: bool = False  # update in it, where the processor has it; it pays on wide networks

    def epsilon_at(self, progress: float) -> float:
        return linear(self.first_epsilon, self.epsilon, progress, until=0.5)

    def rate_share_at(self, progress: float) -> float:
        return linear(1, self.last_rate_share, progress)

    def network(self, inputs: int, actions: int) -> nn.Module:
        return mlp(inputs, self.hidden, actions, self.dropout, nn.LeakyReLU)


# The published settings that MA-HRL and its baselines share. docs/ma-hrl.md gives their sources.
PUBLISHED = {
    "dialogues": 500_000,
    "validations": 100,
    "parallel": 100,
    "reopen": False,
    "synthetic": 0.0,
    "hidden": (512, 512),
    "dropout": 0.5,
    "rate": 5e-4,
    "last_rate_share": 1.0,
    "decay": 0.1,
    "gamma": 0.95,
    "first_epsilon": 0.1,
    "epsilon": 0.1,
    "batch": 100,
    "reuse": 8.0,
    "buffer": 10_000,
    "target_period": 100,
    "hindsight": False,
    "bfloat16": True,
}
SMALL_Q = SMALL | {
    "dialogues": 12_000,
    "parallel": 128,
    "batch": 128,
    "reuse": 4.0,
    "target_period": 20,
}


def best(values: Floats, legal: Bools) -> Ints:
    """Each row's legal action of the highest value."""
    actions: Ints = np.where(legal, values, -np.inf).argmax(axis=1)
    return actions


def explored(actions: Ints, legal: Bools, epsilon: float, rng: np.random.Generator) -> Ints:
    """Each action, or with probability epsilon a random legal one."""
    rows = np.flatnonzero(rng.random(len(actions)) < epsilon)
    actions = actions.copy()
    actions[rows] = best(rng.random((len(rows), legal.shape[1]), np.float32), legal[rows])
    return actions


def td_targets(reward: Floats, discount: Floats, following: Floats, legal: Bools) -> Floats:
    """r + discount · max Q(s', ·). The discount is 0 where an interview ended."""
    value = np.where(legal, following, -np.inf).max(axis=1)
    targets: Floats = reward + discount * np.where(legal.any(axis=1), value, 0)
    return targets.astype(np.float32)


def td_loss(values: Tensor, actions: Ints, targets: Floats) -> Tensor:
    """The mean squared error of the values of the actions taken."""
    taken = values.gather(1, tensor(actions.astype(np.int64))[:, None])[:, 0]
    return nn.functional.mse_loss(taken, tensor(targets))


class QLearning(Resumable):
    """The training of one Q-network: its replay, target network and optimiser."""

    def __init__(
        self,
        network: nn.Module,
        inputs: Callable[[Array], Floats],
        settings: QSettings,
        rng: np.random.Generator,
    ) -> None:
        self.network, self.inputs, self.settings, self.rng = network.eval(), inputs, settings, rng
        self.target = Target(network, settings.target_period)
        self.optimiser = adam(network.parameters(), settings.rate, settings.decay)
        self.replay = Replay(settings.buffer)
        self.pace = Pace(settings.batch, settings.reuse)

    def learn(self, progress: float, **transitions: Array) -> list[float]:
        """Store transitions, and make the updates that are due. Returns their losses.

        The columns are state, action, reward, discount, next_state and next_legal. An optional
        `verdicts` holds the rewards that the last actions, those that diagnose, would have earned.
        """
        self.replay.add(**transitions)
        rate = self.settings.rate * self.settings.rate_share_at(progress)
        return [self._update(rate) for _ in range(self.pace.updates(len(transitions["action"])))]

    def _update(self, rate: float) -> float:
        batch = self.replay.sample(self.settings.batch, self.rng)
        with (
            half_precision(self.settings.bfloat16),
            dropout_on(self.network, self.settings.dropout > 0),
        ):
            following = outputs(self.target.network, self.inputs(batch["next_state"]))
            values = self.network(tensor(self.inputs(batch["state"]))).float()
        targets = td_targets(batch["reward"], batch["discount"], following, batch["next_legal"])
        loss = td_loss(values, batch["action"], targets)
        if self.settings.hindsight and (verdicts := batch.get("verdicts")) is not None:
            errors = values[:, -verdicts.shape[1] :] - tensor(verdicts.astype(np.float32))
            loss = loss + errors.square().sum(dim=1).mean()
        result = descend(self.optimiser, loss, rate)
        self.target.follow(self.network)
        return result
