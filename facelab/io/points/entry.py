"""What a point file says about one face."""

from dataclasses import dataclass

from facelab.core.arrays import Floats, Size
from facelab.core.template import Template


@dataclass(frozen=True)
class Entry:
    """Most formats record only some of these."""

    points: Floats
    image: str = ""
    size: Size | None = None
    template: Template | None = None
