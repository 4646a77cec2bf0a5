"""Training in bfloat16, which makes matrix products about four times as fast where it is native."""

import torch

from askdx.agents.neural.networks import DEVICE

_NATIVE = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    else torch.cpu._is_avx512_bf16_supported()
)


def half_precision(wanted: bool = True) -> torch.autocast:
    """A block that keeps its casts of the weights: end it before they change."""
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=wanted and _NATIVE)
