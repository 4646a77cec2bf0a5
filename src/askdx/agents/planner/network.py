"""A small multilayer perceptron, trained and run in NumPy."""

from __future__ import annotations  # or the signatures would import numpy.random at start-up

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count, pairwise, takewhile
from typing import Self, TypeAlias

import numpy as np

from askdx.domain.arrays import Array, Floats

# Inputs, and a function from the outputs to the gradient of each row's loss.
Batch: TypeAlias = tuple[Floats, Callable[[Floats], Floats]]

_RATE = 0.012
_WARM_UP = 0.05  # of the steps
_DROPOUT = 0.1
# The pull of the first layer's weights to zero. Each condition's place on a list hangs on a few
# findings, so this is worth half a point of DDF1.
_SPARSITY = 0.08


class Network:
    """ReLU layers. Each matrix holds its layer's bias as the last row."""

    def __init__(self, layers: Sequence[Floats]) -> None:
        self.layers = [layer.astype(np.float32) for layer in layers]

    @classmethod
    def random(cls, sizes: Sequence[int], rng: np.random.Generator) -> Self:
        return cls([rng.uniform(-1, 1, (n + 1, m)) / n**0.5 for n, m in pairwise(sizes)])

    @classmethod
    def from_weights(cls, weights: Mapping[str, Array], name: str) -> Self:
        keys = takewhile(weights.__contains__, (f"{name}.{depth}" for depth in count()))
        return cls([weights[key] for key in keys])

    def to_weights(self, name: str) -> dict[str, Array]:
        return {f"{name}.{i}": layer.astype(np.float16) for i, layer in enumerate(self.layers)}

    def __call__(self, inputs: Floats) -> Floats:
        return self._activations(inputs)[-1]

    def train(self, batches: Iterable[Batch], steps: int, rng: np.random.Generator) -> None:
        """Adam, with a short warm-up and then a linear fall to zero."""
        moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in self.layers]
        for step, (inputs, slope_of) in enumerate(batches, 1):
            rate = _RATE * min(step / (_WARM_UP * steps), 1) * (1 - (step - 1) / steps)
            *activations, outputs = self._activations(inputs, rng)
            slope = slope_of(outputs) / len(inputs)
            for depth in reversed(range(len(self.layers))):
                layer, below = self.layers[depth], activations[depth]
                gradient = np.empty_like(layer)
                np.matmul(below.T, slope, out=gradient[:-1])
                slope.sum(axis=0, out=gradient[-1])
                if depth:
                    slope = slope @ layer[:-1].T
                    slope *= (below > 0) / np.float32(1 - _DROPOUT)
                layer -= _adam_step(gradient, *moments[depth], step, rate)
            first = self.layers[0][:-1]
            first -= first.clip(-_SPARSITY * rate, _SPARSITY * rate)

    def _activations(self, inputs: Floats, rng: np.random.Generator | None = None) -> list[Floats]:
        """Every layer's input, then the output. With a generator, units are dropped."""
        activations = [inputs]
        for layer in self.layers:
            output = activations[-1] @ layer[:-1]
            output += layer[-1]
            if layer is not self.layers[-1]:
                kept = output > 0
                if rng is not None:
                    kept &= rng.integers(256, size=kept.shape, dtype=np.uint8) >= round(
                        256 * _DROPOUT
                    )
                    output /= 1 - _DROPOUT
                output *= kept
            activations.append(output)
        return activations


def _adam_step(gradient: Floats, mean: Floats, square: Floats, step: int, rate: float) -> Floats:
    """Update the two moments, kept as sums, and return the step in the gradient's memory."""
    gradient += 1e-12  # or the moments of idle weights would go denormal, and slow
    mean *= 0.9
    mean += gradient
    square *= 0.99
    square += np.square(gradient, out=gradient)
    update: Floats = np.sqrt(square, out=gradient)
    update += 1e-7
    np.divide(mean, update, out=update)
    update *= rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
    return update
