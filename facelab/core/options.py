"""Options, each declared once, so that all interfaces offer and refuse the same things."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from facelab.core import limits
from facelab.core.arrays import Size
from facelab.core.errors import InputError

MAX_SIDE = 16_384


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


def choice[Value](name: str, value: Any, choices: Mapping[str, Value]) -> Value:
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


@dataclass(frozen=True)
class Option[Value]:
    """One setting of a job. A default of None leaves the choice to the job. This one is text."""

    name: str
    default: Value
    help: str
    _: KW_ONLY
    flag: str = ""  # On the command line, where that doesn't follow from the name.
    many: bool = False  # Whether it may be given several times.
    local: bool = False  # Whether only the command line offers it.

    text_type: ClassVar[type] = str  # What a command or an endpoint is given.
    metavar: ClassVar[str | None] = None

    def check(self, value: Any) -> Value:
        """An argument of the API, or an InputError."""
        return self.default if value is None and self.default is None else self._checked(value)

    def parse(self, given: Any, hosted: bool = False) -> Any:
        """What a user typed, as an argument of the API. A `hosted` job has tighter limits."""
        if given is None or given == "" or given == []:
            return self.default
        if not self.many:
            return self._parsed(given, hosted)
        several = given if isinstance(given, list | tuple) else [given]
        values = [self._parsed(one, hosted) for one in several]
        # A default that isn't a list stands for the same value everywhere, and so does one value.
        return values[0] if len(values) == 1 and self.default is not None else values

    def describe(self) -> str:
        return self.help

    def typed_default(self) -> Any:
        """The default as a user would type it."""
        return self.default

    def _checked(self, value: Any) -> Any:
        if not isinstance(value, str):
            raise InputError(f"{self.name} must be text, not {value!r}")
        return value

    def _parsed(self, given: Any, hosted: bool) -> Any:
        return self._checked(given)


@dataclass(frozen=True)
class Flag[Value](Option[Value]):
    text_type = bool

    def _checked(self, value: Any) -> Any:
        if not isinstance(value, bool | np.bool_ | Integral):
            raise InputError(f"{self.name} must be True or False, not {value!r}")
        return bool(value)


@dataclass(frozen=True)
class Number[Value](Option[Value]):
    low: float
    high: float
    _: KW_ONLY
    hosted: tuple[float, float] | None = None  # The range on a shared server, where it is tighter.
    slider: tuple[float, float] | None = None  # The range that is worth trying.

    text_type: ClassVar[type] = float

    def describe(self) -> str:
        return f"{self.help} From {self.low:,} to {self.high:,}."

    def _checked(self, value: Any) -> Any:
        return self._within(value, self.low, self.high)

    def _parsed(self, given: Any, hosted: bool) -> Any:
        if hosted and given == 0 and self.default is None and self.low > 0:
            return None  # Endpoints and number boxes say "automatic" with 0.
        return self._within(given, *(hosted and self.hosted) or (self.low, self.high))

    def _within(self, value: Any, low: float, high: float) -> Any:
        return number(self.name, value, low, high)


@dataclass(frozen=True)
class Whole[Value](Number[Value]):
    text_type = int

    def _within(self, value: Any, low: float, high: float) -> Any:
        return whole_number(self.name, value, int(low), int(high))


@dataclass(frozen=True)
class Index[Value](Whole[Value]):
    """The API counts from 0, and people from 1."""

    def describe(self) -> str:
        return self.help

    def typed_default(self) -> Any:
        return self.default + 1 if isinstance(self.default, int) else None

    def _parsed(self, given: Any, hosted: bool) -> Any:
        if hosted and given == 0:
            return self.default
        return self._within(given, 1, self.high) - 1


@dataclass(frozen=True)
class Choice[Value](Option[Value]):
    choices: Collection[str]
    _: KW_ONLY
    or_file: str = ""  # The suffix of a file that may be named instead, except by a visitor.

    def describe(self) -> str:
        own = f", or your own {self.or_file} file" if self.or_file else ""
        return f"{self.help} One of {', '.join(self.choices)}{own}."

    def _checked(self, value: Any) -> Any:
        if self.or_file and isinstance(value, str | os.PathLike):
            if Path(value).suffix.lower() == self.or_file:
                return value
            if value not in self.choices:
                raise InputError(
                    f"{self.name} must be one of {', '.join(map(repr, self.choices))}, "
                    f"or an {self.or_file} file, not {str(value)!r}"
                )
        return self._parsed(value, hosted=True)

    def _parsed(self, given: Any, hosted: bool) -> Any:
        if self.or_file and not hosted:
            return self._checked(given)
        if self.name == "format" and isinstance(given, str):
            given = given.lstrip(".").lower()
        return choice(self.name, given, {name: name for name in self.choices})


@dataclass(frozen=True)
class Dimensions[Value](Option[Value]):
    """A canvas, which people type as 1280x720."""

    HOSTED_SIDE: ClassVar[int] = 4096
    metavar = "WIDTHxHEIGHT"

    def typed_default(self) -> Any:
        return "{}x{}".format(*self.default) if isinstance(self.default, tuple) else None

    def _checked(self, value: Any) -> Any:
        width, height = size(value)
        limits.check(f"a size of {width}×{height}", width * height, limits.PIXELS, "pixels")
        return width, height

    def _parsed(self, given: Any, hosted: bool) -> Any:
        typed = parse_size(str(given))
        return self._checked(size(typed, self.HOSTED_SIDE) if hosted else typed)


@dataclass(frozen=True)
class Place[Value](Option[Value]):
    """A place on a canvas as fractions of its width and height, which people type as 0.5,0.4."""

    _: KW_ONLY
    most: float = 1  # Above 1, it is in pixels.

    metavar = "X,Y"

    def _checked(self, value: Any) -> Any:
        if not isinstance(value, tuple | list | np.ndarray) or len(value) != 2:
            raise InputError(f"{self.name} must be two numbers like 0.5,0.4, not {value!r}")
        return tuple(number(f"each half of {self.name}", half, 0, self.most) for half in value)

    def _parsed(self, given: Any, hosted: bool) -> Any:
        halves = re.fullmatch(r"\s*(\d*\.?\d+)\s*[,; ]\s*(\d*\.?\d+)\s*", str(given))
        return self._checked([*map(float, halves.groups())] if halves else given)


@dataclass(frozen=True)
class File[Value](Option[Value]):
    """An input beside the photos. A visitor uploads it."""

    metavar = "PATH"

    def _checked(self, value: Any) -> Any:
        return Path(value)
