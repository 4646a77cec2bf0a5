"""Diaformer's settings and its Transformer, which has no position embeddings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from askdx.agents.diaformer.tokens import PERSON_ROWS, Tokeniser, Tokens
from askdx.agents.neural.networks import DEVICE, tensor
from askdx.agents.neural.training import SMALL, TrainingSettings
from askdx.agents.settings import bounded
from askdx.domain.arrays import Bools, Ints
from askdx.domain.catalog import Catalog
from askdx.errors import InputError

_EXPLICIT, _IMPLICIT, _QUERY, _CLASS = _ROLES = range(4)


@dataclass(frozen=True)
class DiaformerSettings(TrainingSettings):
    paper: ClassVar[Mapping[str, Any]] = {
        "dialogues": 150_000_000,  # 150 passes over the full DDXPlus
        "validations": 150,
        "layers": 5,
        "width": 512,
        "feed_forward": 3072,
        "dropout": 0.1,
        "batch": 256,
        "group": 256,
        "orders": 5,
        "rate": 5.0257e-4,
        "warm_up": 2000,
        "partial": 0.0,
        "reopen": False,
        "least": 0.01,
        "diagnosis_weight": 1.0,
        "age_and_sex": False,
    }
    small: ClassVar[Mapping[str, Any]] = SMALL | {"dialogues": 12_000, "layers": 1, "warm_up": 10}

    dialogues: int = bounded(350_000, ge=1)
    validations: int = bounded(8, ge=1)
    validation_cases: int = bounded(1000, ge=1)
    layers: int = bounded(2, ge=1)
    width: int = bounded(96, ge=1)
    heads: int = bounded(4, ge=1)
    feed_forward: int = bounded(192, ge=1)
    dropout: float = bounded(0.0, ge=0, lt=1)
    batch: int = bounded(64, ge=1)  # records
    group: int = bounded(32, ge=1)  # sequences of similar length that are padded together
    orders: int = bounded(1, ge=1)  # shuffles of each record's implicit findings
    rate: float = bounded(4e-3, gt=0)
    decay: float = bounded(0.01, ge=0)
    warm_up: int = bounded(100, ge=0)  # updates
    # The share of records diagnosed from only some of their findings, as after a short interview.
    partial: float = bounded(0.3, ge=0, le=1)
    diagnosis_weight: float = bounded(4.0, ge=0)  # of its loss, against the next finding's
    age_and_sex: bool = True  # add their embeddings to the readers'
    end: float = bounded(0.9, ge=0, le=1)  # stop when END is likelier than this,
    least: float = bounded(0.002, ge=0, le=1)  # or the next question is less likely than this

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise InputError(f"width ({self.width}) must be a multiple of heads ({self.heads}).")


def visibility(tokens: Tokens, prefixes: Ints) -> Bools:
    """[patients, positions, positions]: who attends to whom, among tokens and then readers.

    The opening's tokens see each other. A later token sees those before it. A reader sees as many
    tokens as its prefix. Each sees itself.
    """
    longest = tokens.order.shape[1]
    seen = np.hstack([np.maximum(np.arange(longest), tokens.explicit[:, None]), prefixes])
    positions = np.arange(seen.shape[1])
    visible: Bools = (positions < seen[:, :, None]) | (positions == positions[:, None])
    return visible


class Network(nn.Module):
    def __init__(self, catalog: Catalog, settings: DiaformerSettings, tokeniser: Tokeniser) -> None:
        super().__init__()
        width, self.heads = settings.width, settings.heads
        self.findings = nn.Embedding(len(catalog.findings), width)
        self.answers = nn.EmbeddingBag(tokeniser.size, width, mode="sum")
        self.roles = nn.Embedding(len(_ROLES), width)
        for table in (self.findings, self.answers, self.roles):
            nn.init.normal_(table.weight, std=width**-0.5)
        # Zero at first, so that an age or sex that no training case has changes nothing.
        self.person = nn.Embedding(PERSON_ROWS, width) if settings.age_and_sex else None
        if self.person is not None:
            nn.init.zeros_(self.person.weight)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width,
                settings.heads,
                settings.feed_forward,
                settings.dropout,
                "gelu",
                batch_first=True,
                norm_first=True,
            )
            for _ in range(settings.layers)
        )
        self.norm = nn.LayerNorm(width)
        self.next_finding = nn.Linear(width, len(catalog.findings) + 1)  # the last one is END
        self.condition = nn.Linear(width, len(catalog.conditions))
        self.to(DEVICE)

    def forward(self, tokens: Tokens, queried: Ints, diagnosed: Ints) -> tuple[Tensor, Tensor]:
        """Logits of the next finding after each prefix in `queried` [patients, queries], and of
        the condition after the prefix `diagnosed` [patients].
        """
        embedded = (
            self.findings(tensor(tokens.findings))
            + self.answers(tensor(tokens.answers), tensor(tokens.offsets), tensor(tokens.weights))
            + self.roles(tensor(np.where(tokens.implicit, _IMPLICIT, _EXPLICIT)))
        )
        patients, queries = queried.shape
        readers = self.roles(tensor(np.array([*[_QUERY] * queries, _CLASS])))
        if self.person is not None:
            readers = readers + self.person(tensor(tokens.person)).sum(dim=1, keepdim=True)
        read = nn.functional.embedding(tensor(tokens.order), embedded)
        states = torch.cat([read, readers.expand(patients, -1, -1)], dim=1)
        hidden = ~tensor(visibility(tokens, np.column_stack([queried, diagnosed])))
        hidden = hidden.repeat_interleave(self.heads, dim=0)
        for layer in self.layers:
            states = layer(states, hidden)
        states = self.norm(states[:, -queries - 1 :])
        return self.next_finding(states[:, :-1]), self.condition(states[:, -1])
