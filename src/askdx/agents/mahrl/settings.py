"""The settings of MA-HRL and HRL, beyond those of any Q-learner."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from askdx.agents.neural.q_learning import PUBLISHED, SMALL_Q, QSettings
from askdx.agents.settings import bounded


@dataclass(frozen=True)
class MaHrlSettings(QSettings):
    paper: ClassVar[Mapping[str, Any]] = {
        **PUBLISHED,
        "subtask_questions": 5,
        "worker_gamma": 0.95,
        "entropy_weight": 1.0,
        "wrong_penalty": 3.0,
        "limit_penalty": True,
        "expected_verdict": False,
        "pretraining_rate": 1e-3,
        "master_dropout": 0.1,
        "master_summary": False,
        "classifier_hidden": (256, 256),
        "secondary_hidden": (256, 256),
        "classifier_dropout": (0.3, 0.5),
        "classifier_rate": 5e-4,
        "classifier_decay": 1e-3,
        "classifier_batch": 100,
        "classifier_reuse": 1.5,
    }
    small: ClassVar[Mapping[str, Any]] = {
        **SMALL_Q,
        "gamma": 1.0,
        "classifier_hidden": (),
        "classifier_batch": 128,
        "pretraining": 1000,
    }
    earlier: ClassVar[Mapping[str, Any]] = {"synthetic": 0.0, "limit_penalty": True}

    # The paper's three additions to HRL.
    hdc: bool = True  # the two-tier classifier
    entropy_reward: bool = True
    knowledge_graph: bool = True

    dialogues: int = bounded(160_000, ge=1)
    parallel: int = bounded(1024, ge=1)
    synthetic: float = bounded(0.5, ge=0, le=1)
    reuse: float = bounded(2.0, gt=0)
    hidden: tuple[int, ...] = (128,)
    rate: float = bounded(4e-3, gt=0)
    gamma: float = bounded(0.978, ge=0, le=1)
    subtask_questions: int = bounded(3, ge=1)
    worker_gamma: float = bounded(0.3, ge=0, le=1)  # `gamma` is the master's
    # Of a worker's entropy reward, which is at most 1. At a weight of 1 a hit's 2N drowns it.
    entropy_weight: float = bounded(150.0, ge=0)
    wrong_penalty: float = bounded(0.0, ge=0)  # for a wrong diagnosis, in units of N
    limit_penalty: bool = False  # reaching the limit costs 3N, and earns no diagnosis
    expected_verdict: bool = True  # reward a diagnosis by its probability, which has no noise
    master_dropout: float = bounded(0.0, ge=0, lt=1)  # `dropout` and `decay` are the workers'
    master_summary: bool = True  # it reads a summary of the belief in place of the answers

    classifier_hidden: tuple[int, ...] = (128,)
    secondary_hidden: tuple[int, ...] = ()
    classifier_dropout: tuple[float, ...] = ()
    classifier_rate: float = bounded(2e-3, gt=0)
    classifier_decay: float = bounded(0.1, ge=0)
    classifier_batch: int = bounded(512, ge=1)
    classifier_reuse: float = bounded(0.25, gt=0)
    pretraining: int = bounded(1500, ge=0)  # the classifier's batches of partly hidden records
    pretraining_rate: float = bounded(0.02, gt=0)

    # A checkpoint that asks more than this loses to any that does not. 0 sets no such limit.
    max_mean_questions: float = bounded(0.0, ge=0)

    @property
    def of_master(self) -> Self:
        return replace(self, dropout=self.master_dropout, decay=0.0)


@dataclass(frozen=True)
class HrlSettings(MaHrlSettings):
    hdc: bool = False
    entropy_reward: bool = False
    knowledge_graph: bool = False
