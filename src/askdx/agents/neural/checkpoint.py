"""Nested training state as one safetensors file with a JSON header. Opening it runs no code."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from askdx.agents.neural.networks import array
from askdx.domain.arrays import Array
from askdx.errors import AskdxError
from askdx.files import replacing


def write(path: Path, state: dict[str, Any]) -> None:
    arrays: dict[str, Array] = {}
    header = json.dumps(_packed(state, arrays))
    with replacing(path) as temporary:
        try:
            save_file(arrays, temporary, {"askdx checkpoint": header})
        except SafetensorError as error:
            raise OSError(error) from error


def read(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "numpy") as file:
            return dict(_unpacked(json.loads(file.metadata()["askdx checkpoint"]), file))
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise AskdxError(
            f"{path}: this checkpoint is damaged. Train without resuming to start afresh."
        ) from error


def _packed(value: Any, arrays: dict[str, Array]) -> tuple[str, Any]:
    """A kind and its content, for JSON. Arrays move to `arrays` and leave their key."""
    if isinstance(value, torch.Tensor):
        return "tensor", _packed(array(value), arrays)[1]
    if isinstance(value, np.ndarray):
        key = str(len(arrays))
        arrays[key] = np.asarray(value, order="C")
        return "array", key
    if isinstance(value, dict):  # as pairs, since an optimiser's keys are numbers
        return "dict", [(key, _packed(item, arrays)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return "list", [_packed(item, arrays) for item in value]
    return "value", value.item() if isinstance(value, np.generic) else value


def _unpacked(packed: tuple[str, Any], file: Any) -> Any:
    match packed:
        case "tensor", key:
            return torch.from_numpy(file.get_tensor(key))
        case "array", key:
            return file.get_tensor(key)
        case "dict", pairs:
            return {key: _unpacked(item, file) for key, item in pairs}
        case "list", items:
            return [_unpacked(item, file) for item in items]
    return packed[1]
