"""Before any dialogue, the classifier learns from whole records. Then it labels synthetic ones."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from askdx.agents.casande.aids import listing_loss
from askdx.agents.casande.network import Network
from askdx.agents.casande.rewards import cross_entropy
from askdx.agents.casande.settings import CasandeSettings
from askdx.agents.contract import Progress
from askdx.agents.neural.encoding import snapshot_of
from askdx.agents.neural.evidence import Evidence
from askdx.agents.neural.networks import adam, array, descend, tensor
from askdx.agents.neural.precision import half_precision
from askdx.agents.neural.resumable import Resumable
from askdx.agents.neural.schedules import warm_then_decay
from askdx.domain.cases import Cases
from askdx.domain.dataset import Dataset

_BATCH = 256


class Teacher(Resumable):
    def __init__(
        self, network: Network, evidence: Evidence, data: Dataset, settings: CasandeSettings
    ) -> None:
        self.network = deepcopy(network)
        self._evidence, self._data, self._settings = evidence, data, settings

    def study(self, rng: np.random.Generator, progress: Progress) -> None:
        s, train, catalog = self._settings, self._data.train, self._data.catalog
        optimiser = adam(self.network.parameters(), s.warm_rate, s.warm_decay)
        severe = tensor(catalog.severe)
        for step in range(s.warm_steps):
            cases = train[rng.integers(len(train), size=_BATCH)]
            log_belief = self._log_belief(cases, s.warm_dropout)
            truth = tensor(cases.targets(len(catalog.conditions)))
            loss = cross_entropy(log_belief.exp(), truth)
            if cases.differential is not None:
                loss += s.listing * listing_loss(log_belief, truth, tensor(cases.condition), severe)
            descend(optimiser, loss.mean(), warm_then_decay(s.warm_rate, step / s.warm_steps, 0.1))
            progress("Warming up", step + 1, s.warm_steps)

    @torch.no_grad()
    def labelled(self, cases: Cases) -> Cases:
        """With differentials, if the real cases have them."""
        if self._data.train.differential is None or not len(cases):
            return cases
        return replace(cases, differential=array(self._log_belief(cases, dropout=0).exp()))

    def _log_belief(self, cases: Cases, dropout: float) -> Tensor:
        features = tensor(self._evidence(snapshot_of(cases.answers(), cases.age, cases.sex)))
        with half_precision(self._settings.bfloat16):
            for layer in self.network.encoder:
                features = layer(features)
                if not isinstance(layer, nn.Linear):
                    features = nn.functional.dropout(features, dropout)
            return self.network.log_belief(features)
