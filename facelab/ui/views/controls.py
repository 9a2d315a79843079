"""A control for a declared option, with its default, range and help."""

from collections.abc import Mapping
from typing import Any

from facelab.core import options
from facelab.ui import models
from facelab.ui.views.scene import Block, Scene

MOST_SLIDER_SPAN = 250  # A wider range is typed.
MOST_CHIPS, MOST_CHIP_LETTERS = 7, 100  # More go into a drop-down list.


def control(
    scene: Scene,
    option: options.Option[Any],
    label: str = "",
    titles: Mapping[str, str] | None = None,
) -> Block:
    """`titles` are what to call some of its choices."""
    common = {
        "setting": scene.setting(option.name),
        "label": label or option.name.replace("_", " ").capitalize(),
        "help": option.help,
        "default": option.typed_default(),
    }
    return common | _kind(models.offered(option, scene.models), titles or {})


def _kind(option: options.Option[Any], titles: Mapping[str, str]) -> Block:
    if isinstance(option, options.Flag):
        if option.default is None:
            return _choice([[None, "automatic"], [True, "always"], [False, "never"]], False)
        return {"kind": "checkbox"}
    if isinstance(option, options.Choice):
        automatic = [[None, "automatic"]] if option.default is None and not option.many else []
        return _choice([*automatic, *([c, titles.get(c, c)] for c in option.choices)], option.many)
    if isinstance(option, options.Number) and not option.many:
        low, high = option.hosted or (option.low, option.high)
        low = 1 if isinstance(option, options.Index) else low
        start, end = option.slider or (low, high)
        step = 1 if isinstance(option, options.Whole) or end - start > 20 else 0.01
        slides = option.default is not None and end - start <= MOST_SLIDER_SPAN
        ranges = {"range": [low, high], "slider": [start, end], "step": step}
        return {"kind": "slider" if slides else "number", **ranges}
    example = "like 1280x720" if isinstance(option, options.Dimensions) else ""
    several = {"help": f"{option.help} Separate several with spaces."} if option.many else {}
    return {"kind": "field", "example": example} | several


def _choice(choices: list[Any], many: bool) -> Block:
    is_short = (
        len(choices) <= MOST_CHIPS and sum(len(title) for _, title in choices) <= MOST_CHIP_LETTERS
    )
    kind = "chips" if many or is_short else "select"
    return {"kind": kind, "choices": choices, "many": many}
