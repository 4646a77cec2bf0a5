"""CASANDE's training: Rainbow for the policy, then a second optimiser for the classifier."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from askdx.agents.casande.aids import imitation_loss, listing_loss
from askdx.agents.casande.experience import play
from askdx.agents.casande.network import Network, Networked
from askdx.agents.casande.rewards import PAPER_LIMIT, Rewards, Transitions, cross_entropy
from askdx.agents.casande.settings import CasandeSettings, SettingsT
from askdx.agents.casande.teacher import Teacher
from askdx.agents.contract import Run
from askdx.agents.neural.encoding import snapshot_of
from askdx.agents.neural.evidence import Evidence
from askdx.agents.neural.networks import Target, adam, array, arrays_of, descend, tensor
from askdx.agents.neural.patients import training_patients
from askdx.agents.neural.precision import half_precision
from askdx.agents.neural.prioritised import PrioritisedReplay
from askdx.agents.neural.rainbow import n_step_return, of_actions, projected
from askdx.agents.neural.schedules import Pace, linear, warm_then_decay
from askdx.agents.neural.training import Learner, Step
from askdx.domain.arrays import Array, Ints
from askdx.domain.dataset import Dataset
from askdx.errors import InputError

Batch = Mapping[str, Array]  # rows of the replay, by column


class Bootstrap(NamedTuple):
    """What an action's value should be: `returns`, plus `discount` times the value `later`."""

    returns: Tensor
    discount: Tensor
    later: Tensor  # [steps, atoms]: a distribution


class CasandeLearner(Learner[SettingsT]):
    def __init__(
        self, agent_type: type[Networked[SettingsT]], data: Dataset, settings: SettingsT, run: Run
    ) -> None:
        super().__init__(data, settings, run)
        self.agent_type = agent_type
        _look_over(data, settings, run)
        self.facts = self.learn_facts()
        self.evidence = Evidence(data.catalog, self.facts)
        self.network = network = Network(data.catalog, self.evidence.size, settings)
        self.target = Target(network, settings.target_period)
        shared = list(network.encoder.parameters())
        self.policy_optimiser, self.classifier_optimiser = (
            adam([*shared, *head.parameters()], settings.rate, settings.decay, settings.adam_eps)
            for head in (network.policy, network.classifier)
        )
        self.replay = PrioritisedReplay(settings.buffer, settings.priority_exponent)
        self.pace = Pace(settings.batch, settings.reuse)
        self.rewards = self.make_rewards()
        taught = settings.synthetic and data.train.differential is not None
        teacher = Teacher(data, settings.teacher_epochs, run) if taught else None
        self.draw = training_patients(data, self.rng, settings, teacher)
        self.actor = self.agent()
        self.actor.network = network

    def learn_facts(self) -> dict[str, Array]:
        """The agent's weights that are counted, not trained."""
        s = self.settings
        return Evidence.fit(self.data, faint_no=s.faint_no, exact_age=s.exact_age)

    def make_rewards(self) -> Rewards[Any]:
        return Rewards(self.data.catalog, self.settings)

    def agent(self) -> Networked[SettingsT]:
        weights = self.facts | arrays_of(self.network)
        return self.agent_type(self.data.catalog, self.settings, weights, self.data.max_questions)

    def merit(self, metrics: Mapping[str, float]) -> float:
        return (2 * metrics.get("ddf1", metrics["accuracy"]) + metrics["per"]) / 3

    def warm_up(self) -> None:
        """The classifier first learns from whole records."""
        s, network = self.settings, self.network
        optimiser = adam(network.parameters(), s.warm_rate, s.decay)
        for step in range(s.warm_steps):
            cases = self.draw(s.batch)
            records = snapshot_of(cases.answers(), cases.age, cases.sex)
            truth = cases.targets(len(self.data.catalog.conditions))
            batch = {"snapshot": records, "truth": truth, "condition": cases.condition}
            log_belief = self._log_belief(batch)
            loss = cross_entropy(log_belief.exp(), tensor(truth)) + self._listing(log_belief, batch)
            descend(optimiser, loss.mean(), warm_then_decay(s.warm_rate, step / s.warm_steps, 0.1))
            self.run.progress("Warming up", step + 1, s.warm_steps)
        self.target.network.load_state_dict(network.state_dict())

    def step(self) -> Step:
        s = self.settings
        patients = self.draw(s.parallel)
        epsilon = linear(s.first_epsilon, s.epsilon, self.progress, s.epsilon_until)
        with torch.no_grad(), half_precision(s.bfloat16):
            played = play(self.actor, patients, epsilon, self.rng, self.rewards.remembered)
            beliefs = self._log_belief(played).exp()
        earned = self._rewards(played, beliefs, beliefs.roll(-1, dims=0)).sum().item()
        added = len(self.replay.add(**played))
        due = self.pace.updates(added) if self.replay.added >= s.first_update else 0
        losses = [self._update() for _ in range(due)]
        return Step(len(patients), earned, float(np.mean(losses)) if losses else None)

    def value_loss(self, logits: Tensor, goal: Bootstrap) -> Tensor:
        """For each step, how far its action's distribution is from the goal, as a KL divergence."""
        wanted = projected(*goal, self.network.policy.support)
        return (torch.xlogy(wanted, wanted) - wanted * logits.log_softmax(dim=1)).sum(dim=1)

    def classifier_loss(self, belief: Tensor, batch: Batch) -> Tensor:
        """For each state, how far its belief is from the record's differential."""
        return self.rewards.cross_entropy(belief, tensor(batch["truth"]), belief, batch)

    def _update(self) -> float:
        s = self.settings
        rate = s.rate
        if s.anneal:  # by the middle of the round, so that the first one has a rate too
            rate = warm_then_decay(rate, min(self.progress + s.parallel / s.dialogues / 2, 1), 0.03)
        correction = linear(s.first_correction, 1, self.progress, until=0.5)
        places, importance = self.replay.draw(s.batch, correction, self.rng)
        steps_left = self.replay.columns["steps_left"][places]
        loss = self._teach_policy(places, steps_left, tensor(importance), rate)
        if s.dense:  # the endings of the batch's interviews, and a few states on the way there
            places = np.concatenate([(places + steps_left)[::2] % s.buffer, places[1::4]])
        else:
            places = places[steps_left == 0]
        return loss + self._teach_classifier(self.replay[places], rate) if len(places) else loss

    def _teach_policy(
        self, places: Ints, steps_left: Ints, importance: Tensor, rate: float
    ) -> float:
        s, policy, batch = self.settings, self.network.policy, self.replay[places]
        with half_precision(s.bfloat16):
            features = self.network.encoder(self._inputs(batch))
            logits = policy(features)
            goal = self._goal(places, steps_left, features)
        loss = errors = self.value_loss(of_actions(logits, tensor(batch["action"])), goal)
        if s.imitation:
            legal, findable = tensor(batch["legal"]), tensor(batch["findable"])
            loss = loss + s.imitation * imitation_loss(policy.expected(logits), legal, findable)
        mean = descend(self.policy_optimiser, (importance * loss).mean(), rate, s.max_norm)
        self.replay.reprioritise(places, array(errors))
        self.target.follow(self.network)
        return mean

    @torch.no_grad()
    def _goal(self, places: Ints, steps_left: Ints, features: Tensor) -> Bootstrap:
        """Double Q-learning over n steps, whose rewards come from the classifier as it is now."""
        s, network, target, count = self.settings, self.network, self.target.network, len(places)
        ahead = np.minimum(np.arange(s.steps + 1)[:, None], steps_left)
        path = self.replay[(places + ahead).ravel() % s.buffer]
        inputs = self._inputs({"snapshot": path["snapshot"][count:]})
        features = torch.cat([features, network.encoder(inputs)])
        beliefs = network.log_belief(features).exp()
        values = network.values(features[-count:])
        best = values.masked_fill(~tensor(path["legal"][-count:]), -torch.inf).argmax(dim=1)
        later = of_actions(target.policy(target.encoder(inputs[-count:])), best).softmax(dim=1)

        taken = {name: column[:-count] for name, column in path.items()}
        with half_precision(False):
            rewards = self._rewards(taken, beliefs[:-count], beliefs[count:]).view(-1, count).T
        return Bootstrap(*n_step_return(rewards, tensor(steps_left), s.gamma), later)

    def _teach_classifier(self, batch: Batch, rate: float) -> float:
        log_belief = self._log_belief(batch)
        # The listing loss waits until nothing is left to find: before that, a wide list is right.
        complete = ~tensor(batch["findable"]).any(dim=1)
        loss = self.classifier_loss(log_belief.exp(), batch)
        loss = loss + complete * self._listing(log_belief, batch)
        return descend(self.classifier_optimiser, loss.mean(), rate, self.settings.max_norm)

    def _log_belief(self, batch: Batch) -> Tensor:
        with half_precision(self.settings.bfloat16):
            return self.network.log_belief(self.network.encoder(self._inputs(batch)))

    def _listing(self, log_belief: Tensor, batch: Batch) -> Tensor | float:
        if not self.settings.listing or self.data.train.differential is None:
            return 0.0
        truth, label = tensor(batch["truth"]), tensor(batch["condition"])
        return self.settings.listing * listing_loss(log_belief, truth, label, self.rewards.severe)

    def _rewards(self, batch: Batch, before: Tensor, after: Tensor) -> Tensor:
        turn = (tensor(batch["asked"]) + 1) * PAPER_LIMIT / max(self.data.max_questions, 1)
        truth, positive = tensor(batch["truth"]), tensor(batch["positive"])
        final = tensor(batch["steps_left"] == 0)
        return self.rewards(Transitions(before, after, truth, turn, positive, final, batch))

    def _inputs(self, batch: Batch) -> Tensor:
        return tensor(self.evidence(batch["snapshot"]))


def _look_over(data: Dataset, settings: CasandeSettings, run: Run) -> None:
    """Refuse settings that cannot work on this data, and say what the data lacks."""
    if settings.buffer < (longest := settings.parallel * (data.max_questions + 1)):
        raise InputError(
            f"buffer must hold {settings.parallel} whole dialogues: {longest} or more."
        )
    if data.train.differential is None:
        run.note(f"{data.name} has no differentials: each case's diagnosis stands in for one.")
    if not data.catalog.severe.any():
        run.note(
            f"{data.name} marks no condition as severe: training leaves out the severity rewards, "
            "and there is no DSHM."
        )
