"""Checks for the options that users pass, so that all interfaces refuse the same things."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeVar

from facelab.errors import InputError

Choice = TypeVar("Choice")


def number(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:,} to {high:,}, not {value!r}")
    return float(value)


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def choice(name: str, value: Any, choices: Mapping[str, Choice]) -> Choice:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices[value]
