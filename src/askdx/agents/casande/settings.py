"""CASANDE's settings. docs/tpka.md gives the reasons where the two presets differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from askdx.agents.neural.training import SMALL, TrainingSettings
from askdx.agents.settings import bounded
from askdx.errors import InputError


@dataclass(frozen=True)
class CasandeSettings(TrainingSettings):
    dialogues: int = bounded(100_000, ge=1)
    validations: int = bounded(5, ge=1)

    # The network.
    encoder: tuple[int, ...] = (512, 512)
    heads: tuple[int, ...] = (512,)  # the hidden layers of each stream, and of the classifier
    smooth: bool = True  # SiLU in the encoder and the classifier; otherwise ReLU
    faint_no: bool = True  # see `Evidence.fit`
    exact_age: bool = True  # otherwise only one of 8 bands
    atoms: int = bounded(21, ge=2)
    returns: tuple[float, float] = (-6.0, 24.0)  # the lowest and the highest atom

    # The rewards.
    question_cost: float = bounded(0.5, ge=0)
    positive_reward: float = bounded(2.0, ge=0)
    exploration_reward: float = bounded(12.0, ge=0)
    confirmation_reward: float = bounded(1.0, ge=0)
    severity_reward: float = bounded(0.75, ge=0)
    classification_reward: float = bounded(1.0, ge=0)
    rule_in_reward: float = bounded(1.0, ge=0)  # w_si

    # Rainbow. Schedules end at a share of `dialogues`.
    # At 0.99 the order of the questions hardly changes the return, and noise drowns the rest.
    gamma: float = bounded(0.9, ge=0, le=1)
    steps: int = bounded(1, ge=1)  # the n of n-step returns
    rate: float = bounded(1.5e-3, gt=0)
    anneal: bool = True  # the rate rises briefly, then falls to 0
    adam_eps: float = bounded(1e-8, gt=0)
    decay: float = bounded(0.05, ge=0)
    max_norm: float = bounded(10.0, gt=0)
    batch: int = bounded(256, ge=1)
    reuse: float = bounded(1.5, gt=0)  # how often a transition is learned from, on average
    parallel: int = bounded(256, ge=1)  # dialogues played between rounds of updates
    buffer: int = bounded(50_000, ge=1)
    first_update: int = bounded(0, ge=0)  # after this many transitions
    target_period: int = bounded(50, ge=1)  # updates between copies to the target network
    first_epsilon: float = bounded(0.5, ge=0, le=1)
    epsilon: float = bounded(0.02, ge=0, le=1)
    epsilon_until: float = bounded(0.3, ge=0, le=1)
    priority_exponent: float = bounded(0.3, ge=0)
    first_correction: float = bounded(0.4, ge=0, le=1)  # the importance exponent; 1 from halfway
    bfloat16: bool = True  # train in it, where the processor has it

    # Help for a small data set and a CPU. The paper preset has none of it.
    warm_steps: int = bounded(3000, ge=0)  # the classifier's first updates, on whole records
    warm_rate: float = bounded(1e-2, gt=0)
    synthetic: float = bounded(0.85, ge=0, le=1)
    teacher_epochs: int = bounded(80, ge=1)  # of the network that gives them their differentials
    imitation: float = bounded(1.0, ge=0)  # the weight of the loss that asks for what is recorded
    listing: float = bounded(1.0, ge=0)  # the weight of the loss on what is above 0.01
    dense: bool = True  # the classifier learns from more than the batch's final transitions

    paper: ClassVar[Mapping[str, Any]] = {
        "dialogues": 5_000_000,  # 100 million steps
        "validations": 500,
        "patience": 81,
        "encoder": (4096, 2048, 2048),
        "heads": (1024, 512),
        "smooth": False,
        "faint_no": False,
        "exact_age": False,
        "atoms": 51,
        "returns": (-90.0, 70.0),
        "gamma": 0.99,
        "steps": 3,
        "rate": 6.25e-5,
        "anneal": False,
        "adam_eps": 1.5e-4,
        "decay": 0.0,
        "batch": 512,
        "reuse": 32.0,
        "parallel": 16,
        "buffer": 4_000_000,
        "first_update": 500_000,
        "target_period": 100,
        "first_epsilon": 1.0,
        "epsilon": 0.01,
        "epsilon_until": 0.04,
        "priority_exponent": 0.6,
        "bfloat16": False,
        "warm_steps": 0,
        "synthetic": 0.0,
        "imitation": 0.0,
        "listing": 0.0,
        "dense": False,
    }

    small: ClassVar[Mapping[str, Any]] = {
        **SMALL,
        "dialogues": 3000,
        "encoder": (64,),
        "heads": (64,),
        "atoms": 11,
        "parallel": 128,
        "batch": 128,
        "warm_steps": 100,
    }
    retired = ("warm_decay", "warm_dropout")
    earlier: ClassVar[Mapping[str, Any]] = {"exact_age": False}

    def __post_init__(self) -> None:
        if not self.encoder or min(*self.encoder, *self.heads, 1) < 1:
            raise InputError("encoder needs a layer, and each layer needs a width of 1 or more")
        if self.returns[0] >= self.returns[1]:
            raise InputError("returns must be the lowest value, then a higher one")


SettingsT = TypeVar("SettingsT", bound=CasandeSettings)
