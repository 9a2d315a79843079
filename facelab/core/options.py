"""Checks for the options that users pass, so that all interfaces refuse the same things."""

import re
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from facelab.core.arrays import Size
from facelab.core.errors import InputError

MAX_SIDE = 16_384

Choice = TypeVar("Choice")


def number(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:,} to {high:,}, not {value!r}")
    return float(value)


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def size(value: Any, most: int = MAX_SIDE) -> Size:
    if not isinstance(value, tuple | list | np.ndarray) or len(value) != 2:
        raise InputError(f"size must be (width, height), not {value!r}")
    width, height = (whole_number("each side of size", side, 1, most) for side in value)
    return width, height


def parse_size(text: str) -> Size:
    if not (match := re.fullmatch(r"\s*(\d{1,9})(?:\s*[xX×]\s*(\d{1,9}))?\s*", text)):
        raise InputError(f"a size must look like 1280x720, not {text!r}")
    return size((int(match[1]), int(match[2] or match[1])))


def choice(name: str, value: Any, choices: Mapping[str, Choice]) -> Choice:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices[value]


def one_each(name: str, values: Any, count: int) -> list[Any]:
    try:
        given = [None] * count if values is None else list(values)
    except TypeError as error:
        raise InputError(f"{name} must be a list, with an entry for each photo") from error
    if len(given) != count:
        raise InputError(f"there are {count} photos, but {name} for {len(given)}")
    return given
