"""A small multilayer perceptron, trained and run in NumPy, and what it is fed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count, pairwise, takewhile
from typing import NamedTuple, Self

import numpy as np

from askdx.domain.arrays import (
    AGE_BANDS,
    NO,
    SEXES,
    UNSURE,
    YES,
    Array,
    Codes,
    Floats,
    Ints,
    age_band,
)


class Told(NamedTuple):
    """What a batch of interviews collected."""

    answers: Codes
    age: Floats
    sex: Codes

    def take(self, rows: Ints) -> "Told":
        return Told(*(part[rows] for part in self))

    def features(self, columns: Ints) -> Floats:
        """The chosen columns of `flags`, then the age as a number, as its band, and the sex."""
        codes, slots = np.divmod(columns, self.answers.shape[1])
        return np.concatenate(
            [
                self.answers[:, slots] == (codes + YES).astype(np.int8),
                np.nan_to_num((self.age[:, None] - 40) / 25),
                age_band(self.age)[:, None] == np.arange(len(AGE_BANDS)),
                self.sex[:, None] == np.arange(len(SEXES)),
            ],
            axis=1,
            dtype=np.float32,
        )

    def flags(self) -> Array:
        """[patients, 3 x slots]: yes, then no, then "don't know"."""
        return np.concatenate([self.answers == code for code in (YES, NO, UNSURE)], axis=1)


class Network:
    """ReLU layers. Each matrix holds its layer's bias as the last row."""

    def __init__(self, layers: Sequence[Floats]) -> None:
        self.layers = [layer.astype(np.float32) for layer in layers]

    @classmethod
    def random(cls, sizes: Sequence[int], rng: np.random.Generator) -> Self:
        layers = [rng.normal(0, (1 / n) ** 0.5, (n + 1, m)) for n, m in pairwise(sizes)]
        return cls([*layers[:-1], 0 * layers[-1]])

    @classmethod
    def from_weights(cls, weights: Mapping[str, Array], name: str) -> Self:
        keys = takewhile(weights.__contains__, (f"{name}.{depth}" for depth in count()))
        return cls([weights[key] for key in keys])

    def to_weights(self, name: str) -> dict[str, Array]:
        return {f"{name}.{i}": layer.astype(np.float16) for i, layer in enumerate(self.layers)}

    def __call__(self, inputs: Floats) -> Floats:
        return self._activations(inputs)[-1]

    def train(
        self,
        batches: Iterable[tuple[Floats, Callable[[Floats], Floats]]],
        steps: int,
        rate: float,
        decay: float,
    ) -> None:
        """AdamW with a short warm-up, then a linear fall to zero.

        A batch is its inputs, and a function from the outputs to each row's loss gradient.
        """
        means = [np.zeros_like(layer) for layer in self.layers]
        squares = [np.full_like(layer, 1e-12) for layer in self.layers]
        for step, (inputs, slope_of) in enumerate(batches, 1):
            now = rate * min(20 * step / steps, 1) * (1 - (step - 1) / steps)
            activations = self._activations(inputs)
            slope = slope_of(activations.pop()) / len(inputs)
            for layer, mean, square in zip(
                self.layers[::-1], means[::-1], squares[::-1], strict=True
            ):
                below = activations.pop()
                gradient = np.empty_like(layer)
                np.matmul(below.T, slope, out=gradient[:-1])
                slope.sum(axis=0, out=gradient[-1])
                if activations:
                    slope = (slope @ layer[:-1].T) * (below > 0)
                gradient += 1e-12  # keeps the moments of idle weights from going denormal and slow
                mean *= 0.9
                mean += gradient
                square *= 0.99
                square += np.square(gradient, out=gradient)
                update = np.sqrt(square, out=gradient)
                update += 1e-6
                np.divide(mean, update, out=update)
                update *= now
                layer *= 1 - now * decay
                layer -= update

    def _activations(self, inputs: Floats) -> list[Floats]:
        activations = [inputs]
        for layer in self.layers:
            output = activations[-1] @ layer[:-1]
            output += layer[-1]
            activations.append(
                output if layer is self.layers[-1] else np.maximum(output, 0, out=output)
            )
        return activations


def sigmoid(logits: Floats) -> Floats:
    chance: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return chance
