"""What a job has to say beside its result."""

import re
import warnings
from collections.abc import Callable, Iterable
from typing import Any, Literal

# "skipped": an input that was meant for the job couldn't be used, so the result is incomplete.
# "unused": an input, or a part of one, that the job has no use for.
# "one_face": one of several faces was taken. "poor_fit": points deserve a look.
# "turned": two heads are turned too far apart. "undated": a time-lapse's photo has no date.
# "done": what was found or written.
Kind = Literal["skipped", "unused", "one_face", "poor_fit", "turned", "undated", "done"]


class Notice(str):
    """One line for the user, with its `kind` and the name of the input that it is about."""

    kind: Kind
    source: str

    def __new__(cls, kind: Kind, source: object, text: str) -> "Notice":
        notice = super().__new__(cls, text)
        notice.kind, notice.source = kind, str(source)
        return notice

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.kind, self.source, str(self)


Tell = Callable[[Notice], object]
# Wraps the items of a pass, given a label and their number.
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


def warn(notice: Notice) -> None:
    warnings.warn(notice, stacklevel=2)


def ignore(notice: Notice) -> None:
    pass


def quietly(items: Iterable[Any], label: str, total: int) -> Iterable[Any]:
    return items


def printable(text: str) -> str:
    """With control characters spelled out. In a name, they could end a row or steer a terminal."""
    return re.sub(r"[\0-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)
