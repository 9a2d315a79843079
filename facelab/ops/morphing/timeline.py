"""Which mix of which photos each frame of a sequence shows."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from facelab.core import limits, options
from facelab.core.errors import InputError

MAX_FRAMES = 10_000

EASINGS: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "ease-in": lambda t: t * t,
    "ease-out": lambda t: t * (2 - t),
    "ease-in-out": lambda t: t * t * (3 - 2 * t),
}
# The photos to visit after the last one, given how many there are.
REPEATS: dict[str, Callable[[int], list[int]]] = {
    "once": lambda _: [],
    "loop": lambda _: [0],
    "bounce": lambda count: [*range(count - 2, -1, -1)],
}

FRAMES = options.Whole("frames", 45, "Frames a transition.", 2, MAX_FRAMES, hosted=(2, 240))
HOLD = options.Whole(
    "hold", 0, "Frames to add at a photo: once, or for each.", 0, MAX_FRAMES, many=True
)
EASING = options.Choice("easing", "linear", "How a transition speeds up and slows down.", EASINGS)
REPEAT = options.Choice("repeat", "once", "How it returns to the first photo.", REPEATS)

Moment = tuple[int, int, float]  # Two photos, and the amount of the way from one to the other.


def timeline(
    photos: int, frames: int, hold: int | Sequence[int], easing: str, repeat: str
) -> list[Moment]:
    """A repeating sequence ends just before its first frame, so that it plays without a stutter."""
    frames = FRAMES.check(frames)
    ease = EASINGS[EASING.check(easing)]
    stops = [*range(photos), *REPEATS[REPEAT.check(repeat)](photos)]
    holds = list(hold) if isinstance(hold, Iterable) else [hold] * photos
    if len(holds) != photos:
        raise InputError(f"hold must be one whole number, or one for each of the {photos} photos")
    holds = [HOLD.check(held) for held in holds]
    total = 1 + (len(stops) - 1) * (frames - 1) + sum(holds[stop] for stop in stops)
    limits.check("the morph", total, limits.FRAMES, "frames")

    moments = [(0, 1, 0.0)] * (1 + holds[0])
    for here, there in pairwise(stops):
        for step in [*range(1, frames), *[frames - 1] * holds[there]]:
            amount = ease(step / (frames - 1))
            moments.append((here, there, amount) if here < there else (there, here, 1 - amount))
    return moments if len(stops) == photos else moments[: -1 - holds[0]]
