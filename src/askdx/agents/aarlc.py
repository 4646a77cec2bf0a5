"""AARLC (Yuan and Yu 2021): a policy asks, and a classifier's entropy says when to stop."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from askdx.agents.contract import Agent, Run, Weights
from askdx.agents.neural.encoding import snapshot
from askdx.agents.neural.evidence import Evidence
from askdx.agents.neural.networks import adam, arrays_of, descend, mlp, outputs, tensor, with_arrays
from askdx.agents.neural.patients import training_patients
from askdx.agents.neural.pool import Pool
from askdx.agents.neural.q_learning import best
from askdx.agents.neural.schedules import linear
from askdx.agents.neural.training import SMALL, Learner, Step, TrainingSettings, train
from askdx.agents.settings import bounded
from askdx.domain.arrays import STOP, Bools, Codes, Floats, Ints, entropy, softmax
from askdx.domain.catalog import Catalog
from askdx.domain.dataset import Dataset
from askdx.domain.state import State
from askdx.domain.transcript import Goal

QUESTION, NEW, HIT, AT_LIMIT = -1, 0.7, 1, 1  # the rewards; all but the last are scaled by μ
_DEAD_BAND = 0.01  # a threshold this near an interview's last entropy stays put
_LEAST_ENTROPY = 0.1  # a floor under the opening's entropy, which divides each gain


@dataclass(frozen=True)
class AarlcSettings(TrainingSettings):
    paper: ClassVar[Mapping[str, Any]] = {
        "dialogues": 100_000_000,  # 100 passes over the full DDXPlus
        "validations": 100,
        "patience": 20,
        "batch": 2657,
        "policy_hidden": (2048, 2048, 2048),
        "classifier_hidden": (2048, 2048),
        "rate": 3.52e-4,
        "policy_rate_share": 0.2,
        "last_rate_share": 1.0,
        "gamma": 0.99,
        "threshold_share": 1.0,
        "baseline": False,
        "reopen": False,
        "faint_no": False,
        "entropy_bonus": 0.01,
        "bonus_updates": 1000,
    }
    small: ClassVar[Mapping[str, Any]] = {
        **SMALL,
        "dialogues": 10_000,
        "policy_hidden": (64,),
        "classifier_hidden": (64,),
        "threshold_share": 0.3,
    }

    dialogues: int = bounded(280_000, ge=1)
    validations: int = bounded(10, ge=1)
    validation_cases: int = bounded(1500, ge=1)
    batch: int = bounded(64, ge=1)  # interviews for each update of the two networks
    policy_hidden: tuple[int, ...] = (192,)
    classifier_hidden: tuple[int, ...] = (256, 256)
    rate: float = bounded(3e-3, gt=0)  # the classifier's
    policy_rate_share: float = bounded(0.7, gt=0)
    last_rate_share: float = bounded(0.05, ge=0)  # the rates fall linearly to this share
    gamma: float = bounded(0.5, ge=0, le=1)
    mu: float = bounded(1.0, ge=0)  # weighs questions, hits and diagnoses
    nu: float = bounded(2.826, ge=0)  # weighs the fall in entropy
    inertia: float = bounded(0.99, ge=0, le=1)  # λ: how slowly the thresholds move
    first_threshold: float = bounded(1.0, ge=0)  # nats
    # A threshold moves toward this share of a right diagnosis's entropy. Less means more questions.
    threshold_share: float = bounded(0.8, ge=0, le=1)
    entropy_bonus: float = bounded(0.15, ge=0)  # falls to 0 over `bonus_updates`
    bonus_updates: int = bounded(10_000, ge=1)
    faint_no: bool = True  # see `Evidence.fit`
    baseline: bool = True  # subtract each turn's mean return


class Aarlc(Agent[AarlcSettings]):
    settings_type = AarlcSettings
    cheap_belief = True

    def __init__(
        self, catalog: Catalog, settings: AarlcSettings, weights: Weights, max_questions: int
    ) -> None:
        super().__init__(catalog, settings, weights, max_questions)
        self.encoding = Evidence(catalog, weights)
        self.networks = with_arrays(_Networks(catalog, settings, self.encoding), weights)

    @classmethod
    def learn(cls, data: Dataset, settings: AarlcSettings, run: Run) -> Weights:
        return train(AarlcLearner, data, settings, run)

    def choose(self, state: State, goal: Goal) -> Ints:
        questions = best(self._outputs(self.networks.policy, state), state.askable)
        over = settled(self.belief(state), self.weights["thresholds"])
        return np.where(over, STOP, questions)

    def weigh(self, state: State) -> Floats:
        return softmax(self._outputs(self.networks.classifier, state))

    def _outputs(self, network: nn.Module, state: State) -> Floats:
        return outputs(network, self.encoding(snapshot(state)))


def settled(belief: Floats, thresholds: Floats) -> Bools:
    """Whether each belief's entropy is under the threshold of its leading condition."""
    under: Bools = entropy(belief) < thresholds[belief.argmax(axis=1)]
    return under


def question_rewards(hit: Bools, fall: Floats, opening: Floats, settings: AarlcSettings) -> Floats:
    """For a new question, given the fall in entropy that it brought and the opening's entropy."""
    gain = np.maximum(fall, 0) / np.maximum(opening, _LEAST_ENTROPY)
    rewards: Floats = settings.mu * (QUESTION + NEW + HIT * hit) + settings.nu * gain
    return rewards


def adapt(thresholds: Floats, conditions: Ints, entropies: Floats, inertia: float) -> None:
    """Move the thresholds toward the entropies at which these diagnoses were right, in turn."""
    for condition, last in zip(conditions, entropies, strict=True):
        if abs(thresholds[condition] - last) > _DEAD_BAND:
            thresholds[condition] = inertia * thresholds[condition] + (1 - inertia) * last


class _Networks(nn.Module):
    def __init__(self, catalog: Catalog, settings: AarlcSettings, encoding: Evidence) -> None:
        super().__init__()
        inputs = encoding.size
        self.policy = mlp(inputs, settings.policy_hidden, len(catalog.findings))
        self.classifier = mlp(inputs, settings.classifier_hidden, len(catalog.conditions))


class _Turn(NamedTuple):
    """One turn of the interviews that are still going."""

    seats: Ints
    before: Codes
    askable: Bools
    questions: Ints
    rewards: Floats


class AarlcLearner(Learner[AarlcSettings]):
    def __init__(self, data: Dataset, settings: AarlcSettings, run: Run) -> None:
        super().__init__(data, settings, run)
        self.fitted = Evidence.fit(data, faint_no=settings.faint_no, turn=False)
        self.encoding = Evidence(data.catalog, self.fitted)
        self.networks = _Networks(data.catalog, settings, self.encoding)
        self.optimisers = [
            adam(part.parameters(), settings.rate) for part in self.networks.children()
        ]
        self.thresholds = np.full(len(data.catalog.conditions), settings.first_threshold)
        self.pool = Pool(data, settings.batch, training_patients(data, self.rng, settings))

    def step(self) -> Step:
        """A batch of whole interviews, then one update of each network."""
        settings, pool, everyone = self.settings, self.pool, np.arange(len(self.pool))
        turns, belief = self._interview()
        right = belief.argmax(axis=1) == pool.condition
        aims = settings.threshold_share * entropy(belief[right])
        adapt(self.thresholds, pool.condition[right], aims, settings.inertia)

        rate = settings.rate * linear(1, settings.last_rate_share, self.progress)
        visited = np.concatenate([*(turn.before for turn in turns), snapshot(pool.state)])
        inputs = tensor(self.encoding(visited))
        targets = pool.targets(np.concatenate([*(turn.seats for turn in turns), everyone]))
        for_policy, for_classifier = self.optimisers
        errors = nn.functional.cross_entropy(self.networks.classifier(inputs), tensor(targets))
        loss = descend(for_classifier, errors, rate)
        if turns:
            regret = self._policy_loss(turns, inputs[: -len(pool)])
            loss += descend(for_policy, regret, rate * settings.policy_rate_share)
        pool.renew(everyone)
        return Step(len(pool), sum(float(turn.rewards.sum()) for turn in turns), loss)

    def agent(self) -> Aarlc:
        weights = arrays_of(self.networks) | self.fitted | {"thresholds": self.thresholds.copy()}
        return Aarlc(self.data.catalog, self.settings, weights, self.data.max_questions)

    def merit(self, metrics: Mapping[str, float]) -> float:
        return metrics.get("ddf1", metrics["accuracy"])

    def _interview(self) -> tuple[list[_Turn], Floats]:
        """Sample questions until every interview is over. Also returns the last beliefs."""
        pool, state, mu = self.pool, self.pool.state, self.settings.mu
        known = snapshot(state)
        inputs = self.encoding(known)
        belief = softmax(outputs(self.networks.classifier, inputs))
        opening = entropy(belief)
        going = ~(settled(belief, self.thresholds) | pool.exhausted())
        seats, turns = np.arange(len(pool)), []
        while len(seats := seats[going]):
            before, askable = known[going], state.askable[seats]
            logits = outputs(self.networks.policy, inputs[going])
            # The Gumbel-max trick draws from the softmax.
            questions = best(logits + self.rng.gumbel(size=logits.shape), askable)
            hit = pool.ask(seats, questions)
            known = snapshot(state)[seats]
            inputs = self.encoding(known)
            after = softmax(outputs(self.networks.classifier, inputs))
            fall = entropy(belief[seats]) - entropy(after)
            belief[seats] = after

            stopped, at_limit = settled(after, self.thresholds), pool.exhausted()[seats]
            verdict = np.where(after.argmax(axis=1) == pool.condition[seats], mu, -mu)
            rewards = question_rewards(hit, fall, opening[seats], self.settings)
            rewards += np.where(stopped, verdict, AT_LIMIT * at_limit)
            turns.append(_Turn(seats, before, askable, questions, rewards))
            going = ~(stopped | at_limit)
        return turns, belief

    def _policy_loss(self, turns: list[_Turn], inputs: Tensor) -> Tensor:
        """REINFORCE, with a bonus for the policy's entropy."""
        settings = self.settings
        following, returns = np.zeros(len(self.pool), np.float32), list[Floats]()
        for turn in reversed(turns):
            following[turn.seats] = turn.rewards + settings.gamma * following[turn.seats]
            earned = following[turn.seats]
            returns.insert(0, earned - earned.mean() if settings.baseline else earned)

        askable = tensor(np.concatenate([turn.askable for turn in turns]))
        questions = tensor(np.concatenate([turn.questions for turn in turns]))
        log_policy: Tensor = self.networks.policy(inputs).where(askable, -1e4).log_softmax(dim=1)
        taken = log_policy.gather(1, questions[:, None])[:, 0]
        spread = -(log_policy.exp() * log_policy).sum(dim=1)
        updates = self.dialogues / settings.batch
        bonus = linear(settings.entropy_bonus, 0, updates, until=settings.bonus_updates)
        return -torch.mean(taken * tensor(np.concatenate(returns)) + bonus * spread)
