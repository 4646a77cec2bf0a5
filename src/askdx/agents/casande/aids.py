"""The supervised losses that let the compact preset learn from few cases, in minutes."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from askdx.agents.casande.rewards import LISTED
from askdx.domain.arrays import STOP

_TEMPERATURE = 0.3  # imitation then wants gaps between Q-values about as wide as the rewards do
_STOP_WEIGHT = 0.08  # a last question beats stopping if about one answer in 13 is positive

# Leaving a condition off the list costs this much more than adding a wrong one.
_SEVERE_WEIGHT = 2.0
_LABEL_WEIGHT = 10.0


def imitation_loss(values: Tensor, legal: Tensor, findable: Tensor) -> Tensor:
    """For each state: low when the Q-values favour the unasked positives, or else stop."""
    log_choice = (values / _TEMPERATURE).masked_fill(~legal, -1e9).log_softmax(dim=1)
    count = findable.sum(dim=1)
    finding = (log_choice * findable).sum(dim=1) / count.clamp(min=1)
    return -torch.where(count > 0, finding, _STOP_WEIGHT * log_choice[:, STOP])


def listing_loss(log_belief: Tensor, truth: Tensor, label: Tensor, severe: Tensor) -> Tensor:
    """For each state: low when every share is on the same side of 0.01 as in the record.

    Cross-entropy hardly tells a share of 0.009 from one of 0.011, and the list depends on that.
    """
    is_label = functional.one_hot(label.long(), truth.shape[1])
    listed = torch.maximum(truth > LISTED, is_label).float()
    weight = 1 + _SEVERE_WEIGHT * severe + _LABEL_WEIGHT * is_label
    return functional.binary_cross_entropy_with_logits(
        log_belief - math.log(LISTED), listed, pos_weight=weight, reduction="none"
    ).sum(dim=1)
