"""Networks: where they run, how they are built and stepped, and their weights as plain arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn

from askdx.agents.contract import Weights
from askdx.domain.arrays import Array, Floats
from askdx.errors import InputError

ModuleT = TypeVar("ModuleT", bound=nn.Module)

# An empty CUDA_VISIBLE_DEVICES keeps a machine with a GPU on its CPU.
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tensor(values: Array) -> Tensor:
    """On the device. On a CPU it shares the array's memory."""
    return torch.as_tensor(values, device=DEVICE)


def array(values: Tensor) -> Array:
    return values.numpy(force=True)


def outputs(network: nn.Module, inputs: Array) -> Floats:
    """A forward pass without gradients."""
    with torch.inference_mode():
        return array(network(tensor(inputs)).float())


class Dropout(nn.Dropout):
    """PyTorch's own draws its mask over three times as slowly on a CPU."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return input
        return input * (torch.rand(input.shape, device=DEVICE) >= self.p) / (1 - self.p)


def mlp(
    inputs: int,
    hidden: Sequence[int],
    outputs: int | None,
    dropout: float | Sequence[float] = 0.0,
    activation: Callable[[], nn.Module] = nn.ReLU,
) -> nn.Sequential:
    """On the device. `dropout` is one rate, or one a layer. No `outputs` leaves an encoder."""
    rates = dropout if isinstance(dropout, Sequence) else [dropout]
    if any(width < 1 for width in hidden):
        raise InputError(f"A hidden layer needs at least one unit, and these have {list(hidden)}.")
    if not all(0 <= rate < 1 for rate in rates):
        raise InputError(f"A dropout rate must be from 0 to under 1, not {list(rates)}.")
    network = nn.Sequential()
    for layer, width in enumerate(hidden):
        network.extend([nn.Linear(inputs, width), activation()])
        if rates and (rate := rates[min(layer, len(rates) - 1)]):
            network.append(Dropout(rate))
        inputs = width
    if outputs is not None:
        network.append(nn.Linear(inputs, outputs))
    return network.to(DEVICE)


@contextmanager
def dropout_on(network: nn.Module, has_any: bool) -> Iterator[None]:
    """Training mode for the block. Switching visits every layer, so it is skipped if idle."""
    if has_any:
        network.train()
    yield
    if has_any:
        network.eval()


def arrays_of(network: nn.Module) -> dict[str, Array]:
    """A copy of the weights, by name."""
    return {name: array(values).copy() for name, values in network.state_dict().items()}


def with_arrays(network: ModuleT, weights: Weights) -> ModuleT:
    """The network, ready for interviews, with its share of these weights."""
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    return network.to(DEVICE).eval().requires_grad_(False)


def adam(
    parameters: Iterable[nn.Parameter], rate: float, decay: float = 0.0, eps: float = 1e-8
) -> torch.optim.Optimizer:
    """Adam with decoupled weight decay, in one kernel."""
    return torch.optim.AdamW(parameters, rate, eps=eps, weight_decay=decay, fused=True)


def descend(
    optimiser: torch.optim.Optimizer,
    loss: Tensor,
    rate: float | None = None,
    max_norm: float | None = None,
) -> float:
    """One gradient step, at a scheduled rate if one is given. Returns the loss."""
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    for group in optimiser.param_groups:
        if rate is not None:
            group["lr"] = rate
        if max_norm is not None:
            nn.utils.clip_grad_norm_(group["params"], max_norm, foreach=True)
    optimiser.step()
    return loss.item()


class Target(nn.Module, Generic[ModuleT]):
    """A frozen copy of a network, for bootstrap targets."""

    updates: Tensor

    def __init__(self, online: ModuleT, period: int) -> None:
        super().__init__()
        self.network = deepcopy(online).eval().requires_grad_(False)
        self.period = period
        self.register_buffer("updates", torch.zeros((), dtype=torch.int64))

    def follow(self, online: ModuleT) -> None:
        """Call after each update. Every `period` calls, the copy catches up."""
        self.updates += 1
        if self.updates % self.period == 0:
            self.network.load_state_dict(online.state_dict())
