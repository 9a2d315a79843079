"""The keypoint models that a server offers. A visitor names one, and never gives a path."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from facelab.core import options
from facelab.models import keypoints
from facelab.models.keypoints.model import load

OwnModels = Mapping[str, Path]  # The host's checkpoints, by the names that visitors see.


def named(paths: Sequence[Path]) -> OwnModels:
    own: dict[str, Path] = {}
    for number, path in enumerate(paths, 1):
        load(keypoints.model_path(path))  # A damaged one stops the server before it starts.
        is_taken = path.stem in own or path.stem in keypoints.NOSE_MODELS
        own[f"{path.stem} ({number})" if is_taken else path.stem] = path
    return own


def places_points(option: options.Option[Any]) -> bool:
    return isinstance(option, options.Choice) and option.or_file == ".onnx"


def offered(option: options.Option[Any], own: OwnModels) -> options.Option[Any]:
    """A choice of keypoint models gets the host's too."""
    if isinstance(option, options.Choice) and places_points(option):
        return replace(option, choices=[*option.choices, *own])
    return option


def resolved(option: options.Option[Any], value: Any, own: OwnModels) -> Any:
    return own.get(value, value) if places_points(option) else value
