"""Training the hierarchy: the master (equation 4), the workers (5) and the classifier (6, 7)."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np

from askdx.agents.contract import Agent, Run
from askdx.agents.mahrl import rewards
from askdx.agents.mahrl.classifier import partly_hidden
from askdx.agents.mahrl.groups import Groups
from askdx.agents.mahrl.hierarchy import Hierarchy
from askdx.agents.mahrl.settings import MaHrlSettings
from askdx.agents.neural.encoding import Encoding, snapshot
from askdx.agents.neural.networks import adam, descend, dropout_on
from askdx.agents.neural.patients import training_patients
from askdx.agents.neural.pool import Pool
from askdx.agents.neural.q_learning import QLearning, explored
from askdx.agents.neural.replay import Replay
from askdx.agents.neural.schedules import Pace, linear
from askdx.agents.neural.training import Learner, Step
from askdx.domain.arrays import Bools, Codes, Floats, Ints
from askdx.domain.dataset import Dataset


class MaHrlLearner(Learner[MaHrlSettings]):
    """In a step, the master decides wherever no subtask runs, and each worker asks one question.

    The networks learn rewards in units of their largest, 3N or 2N, so values stay near ±1.
    """

    def __init__(
        self,
        agent_type: type[Agent[MaHrlSettings]],
        data: Dataset,
        settings: MaHrlSettings,
        run: Run,
    ) -> None:
        super().__init__(data, settings, run)
        self.agent_type = agent_type
        grouping, encoding = Groups.of(data, run.note), Encoding.of(data)
        self.hierarchy = nets = Hierarchy(
            data.catalog, settings, grouping, encoding, data.dialogues
        )
        self.master = QLearning(nets.master, nets.master_inputs, settings.of_master, self.rng)
        self.workers = [QLearning(worker, encoding, settings, self.rng) for worker in nets.workers]
        self.visited = Replay(settings.buffer)
        self.classifier_pace = Pace(settings.classifier_batch, settings.classifier_reuse)
        self.classifier_optimiser = adam(
            nets.classifier.parameters(), settings.classifier_rate, settings.classifier_decay
        )
        self.limit = max(data.max_questions, 1)
        self.patients = training_patients(data, self.rng, settings)
        self.pool = Pool(data, settings.parallel, self.patients)

        # By seat: the classifier's view now, and its entropies at the opening.
        state = self.pool.state
        self.belief = nets.belief(state)
        self.first_entropies = list(nets.classifier.entropies(self.belief))
        # By seat: the running subtask's worker, first state, questions and return.
        self.option = np.zeros(len(self.pool), np.int64)
        self.first_view = nets.master_view(snapshot(state), state.askable, self.belief)
        self.subtask = np.zeros(len(self.pool), np.int64)
        self.earned = np.zeros(len(self.pool), np.float32)
        self.verdict = np.zeros(len(self.pool), np.float32)  # what diagnosing would earn
        self.losses: list[float] = []

    def warm_up(self) -> None:
        """The rewards and the graph consult the classifier from the first question on."""
        total = self.settings.pretraining
        for done in range(total):
            cases = self.patients(self.settings.classifier_batch)
            snapshots = partly_hidden(self.data.catalog, cases, self.limit, self.rng)
            rate = linear(self.settings.pretraining_rate, 0, done / total)
            self._teach_classifier(snapshots, cases.condition, rate)
            self.run.progress("Pretraining", done + 1, total)
        self._greet(np.arange(len(self.pool)))

    def step(self) -> Step:
        pool, diagnose = self.pool, self.hierarchy.diagnose
        self.losses = []
        before, belief = snapshot(pool.state), self.belief
        self._delegate(before)
        actions, questions = self.hierarchy.ask(
            self.option, before, pool.state.askable, belief, self._explored
        )

        asking = np.flatnonzero(self.option != diagnose)
        hit = np.zeros(len(pool), bool)
        hit[asking] = pool.ask(asking, questions[asking])
        after, self.belief = snapshot(pool.state), self.hierarchy.belief(pool.state)
        at_limit = pool.state.asked >= self.limit
        if not self.settings.limit_penalty:  # the master is left to diagnose
            pool.state.askable[at_limit] = False
            at_limit[:] = False
        over = at_limit | (self.option == diagnose)

        master_gain, worker_gain = self._entropy_rewards(belief)
        internal = rewards.worker_reward(hit, worker_gain, self.limit)
        external = rewards.master_reward(at_limit, master_gain, self.limit)
        external = np.where(self.option == diagnose, self.verdict, external)

        self._train_workers(before, actions, internal, after, over)
        self._train_master(external, hit, after, over)
        self._train_classifier(before)
        pool.renew(ended := np.flatnonzero(over))
        self._greet(ended)
        return Step(len(ended), float(external.sum()), fmean(self.losses) if self.losses else None)

    def agent(self) -> Agent[MaHrlSettings]:
        data, weights = self.data, self.hierarchy.to_arrays()
        return self.agent_type(data.catalog, self.settings, weights, data.max_questions)

    def merit(self, metrics: Mapping[str, float]) -> float:
        if 0 < self.settings.max_mean_questions < metrics["questions"]:
            return -metrics["questions"]
        return metrics["accuracy"]

    def _greet(self, seats: Ints) -> None:
        """Classify the patients who have just sat down."""
        if len(seats):
            self.belief[seats] = self.hierarchy.belief(self.pool.state[seats])
            entropies = self.hierarchy.classifier.entropies(self.belief[seats])
            for first, now in zip(self.first_entropies, entropies, strict=True):
                first[seats] = now

    def _explored(self, actions: Ints, legal: Bools) -> Ints:
        return explored(actions, legal, self.settings.epsilon_at(self.progress), self.rng)

    def _delegate(self, snapshots: Codes) -> None:
        """The master chooses, wherever no subtask is running."""
        if not len(free := np.flatnonzero(self.subtask == 0)):
            return
        askable = self.pool.state.askable[free]
        view = self.hierarchy.master_view(snapshots[free], askable, self.belief[free])
        self.option[free] = self.hierarchy.delegate(
            view, askable, self.belief[free], vary=self._explored
        )
        self.first_view[free], self.earned[free] = view, 0
        right = self.belief[free].argmax(axis=1) == self.pool.condition[free]
        chance = self.belief[free].max(axis=1) if self.settings.expected_verdict else right
        self.verdict[free] = rewards.diagnosis_reward(
            chance, self.limit, self.settings.wrong_penalty
        )

    def _entropy_rewards(self, earlier_belief: Floats) -> tuple[Floats, Floats]:
        """By seat: the master's, and that of the worker in charge."""
        seats = np.arange(len(self.pool))
        if not self.settings.entropy_reward:
            return np.zeros(len(seats), np.float32), np.zeros(len(seats), np.float32)
        entropies, weight = self.hierarchy.classifier.entropies, self.settings.entropy_weight
        master, workers = map(
            rewards.entropy_reward,
            entropies(earlier_belief),
            entropies(self.belief),
            self.first_entropies,
        )
        # A seat that diagnoses has no worker, and nothing reads its entry.
        return master, weight * workers[seats, self.option % workers.shape[1]]

    def _train_workers(
        self, before: Codes, actions: Ints, reward: Floats, after: Codes, over: Bools
    ) -> None:
        hierarchy, askable = self.hierarchy, self.pool.state.askable
        for worker, rows in hierarchy.shifts(self.option):
            next_view, next_legal = hierarchy.worker_view(worker, after[rows], askable[rows])
            if self.settings.knowledge_graph:
                # Equation 5's maximum would take values that equation 16 never puts to the test.
                following = hierarchy.worker_actions(
                    worker, next_view, next_legal, self.belief[rows]
                )
                next_legal &= following[:, None] == np.arange(next_legal.shape[1])
            self.losses += self.workers[worker].learn(
                self.progress,
                state=before[rows].take(hierarchy.groups[worker].columns, axis=1),
                action=actions[rows],
                reward=reward[rows] / (rewards.HIT * self.limit),
                discount=np.float32(self.settings.worker_gamma) * ~over[rows],
                next_state=next_view,
                next_legal=next_legal,
            )

    def _train_master(self, reward: Floats, hit: Bools, after: Codes, over: Bools) -> None:
        """A whole subtask is one transition, and so is a diagnosis."""
        hierarchy, askable, gamma = self.hierarchy, self.pool.state.askable, self.settings.gamma
        self.subtask += self.option != hierarchy.diagnose
        self.earned[:] = rewards.subtask_return(self.earned, reward, self.subtask, gamma)
        going = ~over
        going[going] = hierarchy.goes_on(
            self.option[going], self.subtask[going], hit[going], askable[going]
        )
        if not len(done := np.flatnonzero(~going)):
            return
        unit = rewards.OUTCOME * self.limit
        self.losses += self.master.learn(
            self.progress,
            state=self.first_view[done],
            action=self.option[done],
            reward=self.earned[done] / unit,
            discount=gamma ** self.subtask[done] * ~over[done],
            next_state=hierarchy.master_view(after[done], askable[done], self.belief[done]),
            next_legal=hierarchy.legal_options(askable[done]),
            verdicts=self.verdict[done, None] / unit,
        )
        self.subtask[done] = 0

    def _train_classifier(self, snapshots: Codes) -> None:
        self.visited.add(snapshots=snapshots, condition=self.pool.condition)
        rate = self.settings.classifier_rate * self.settings.rate_share_at(self.progress)
        for _ in range(self.classifier_pace.updates(len(snapshots))):
            batch = self.visited.sample(self.settings.classifier_batch, self.rng)
            self.losses.append(self._teach_classifier(batch["snapshots"], batch["condition"], rate))

    def _teach_classifier(self, snapshots: Codes, condition: Ints, rate: float) -> float:
        classifier = self.hierarchy.classifier
        with dropout_on(classifier, any(self.settings.classifier_dropout)):
            loss = classifier.loss(snapshots, condition)
        return descend(self.classifier_optimiser, loss, rate)
