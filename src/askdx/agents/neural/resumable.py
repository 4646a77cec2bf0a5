"""Objects whose attributes a checkpoint keeps, with no list of them to maintain."""

from typing import Any

import numpy as np


class Resumable:
    """Keeps each attribute that is a number, an array or a random generator, or has a `state_dict`
    (a network, an optimiser, another Resumable), and lists and dicts of those.

    Anything else, such as settings and data, the constructor must build again.
    """

    def state_dict(self) -> dict[str, Any]:
        # Python adds `__orig_class__` to an instance of a generic class.
        own = {name: value for name, value in vars(self).items() if not name.startswith("__")}
        return {name: _state(value) for name, value in own.items() if _is_kept(value)}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, saved in state.items():
            setattr(self, name, _restored(getattr(self, name), saved))


def _is_kept(value: object) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_kept, value.values() if isinstance(value, dict) else value))
    plain = int | float | np.number | np.ndarray | np.random.Generator
    return isinstance(value, plain) or hasattr(value, "state_dict")


def _state(value: Any) -> Any:
    if isinstance(value, list):
        return [_state(item) for item in value]
    if isinstance(value, dict):
        return {name: _state(item) for name, item in value.items()}
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    return value.state_dict() if hasattr(value, "state_dict") else value


def _restored(value: Any, saved: Any) -> Any:
    """Generators and networks are restored in place, as other objects hold them too."""
    if isinstance(value, list) and len(value) == len(saved):
        return [_restored(*pair) for pair in zip(value, saved, strict=True)]
    if isinstance(value, dict):
        return {name: _restored(value.get(name), item) for name, item in saved.items()}
    if isinstance(value, np.random.Generator):
        value.bit_generator.state = saved
    elif hasattr(value, "load_state_dict"):
        value.load_state_dict(saved)
    else:
        return saved
    return value
