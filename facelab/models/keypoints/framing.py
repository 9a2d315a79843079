"""How a face is framed for a keypoint network, in training and in use."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from facelab.core.arrays import Floats, Image, Size, as_boxes, as_points, size_of
from facelab.core.boxes import areas, centres
from facelab.core.geometry import apply, fit_similarity, similarity
from facelab.core.template import Template, template_for

# How predicted points frame the next pass: not at all; by their box; by their box after the eyes
# are levelled; or by the best fit to the mean shape.
Refit = Literal["none", "box", "upright", "shape"]
MARGIN = 1.28  # The crop's side over the side of the points' box.


@dataclass(frozen=True)
class Framing:
    """Maps from a photo to the network's input. `face` and `mean_shape` are in its pixels."""

    size: Size
    face: Floats  # Where the detector's box goes.
    refit: Refit
    mean_shape: Floats  # (N, 2)
    template: Template
    whole_photo: bool = False  # The network takes the photo as it is, with no search for a face.

    @property
    def centre(self) -> Floats:
        return (np.array(self.size) - 1) / 2

    @property
    def mirror(self) -> Floats:
        """It swaps the input's left and right."""
        return np.array([[-1, 0, self.size[0] - 1], [0, 1, 0], [0, 0, 1]])

    def around_box(self, box: Floats, turn: int = 0) -> Floats:
        """The frame for a face that is turned clockwise by `turn` degrees."""
        scale = float(np.sqrt(areas(self.face) / areas(box)))
        return similarity(centres(box), centres(self.face), scale, -np.radians(turn))

    def around_points(self, points: Floats) -> Floats:
        if self.refit == "shape":
            return fit_similarity(points, self.mean_shape)
        tilt = self.template.tilt(points) if self.refit == "upright" else 0
        upright = similarity((0, 0), (0, 0), angle=-tilt)
        turned = apply(upright, points)
        low, high = turned.min(axis=0), turned.max(axis=0)
        scale = min(self.size) / (MARGIN * max((high - low).max(), 1.0))
        return similarity((low + high) / 2, self.centre, scale) @ upright

    def around(self, box: Floats, points: Floats) -> Floats:
        """The frame of the last pass."""
        return self.around_box(box) if self.refit == "none" else self.around_points(points)

    def to_record(self) -> dict[str, Any]:
        return {
            "template": self.template.to_entry(),
            "size": list(self.size),
            "face": self.face.round(3).tolist(),
            "refit": self.refit,
            "mean_shape": self.mean_shape.round(3).tolist(),
        } | ({"whole_photo": True} if self.whole_photo else {})

    @classmethod
    def from_record(cls, entry: dict[str, Any]) -> "Framing":
        width, height = map(int, entry["size"])
        if entry["refit"] not in get_args(Refit):
            raise ValueError("unknown refit")
        face, shape = as_boxes(entry["face"])[0], as_points(entry["mean_shape"])
        recorded = Template.from_entry(entry["template"]) if "template" in entry else None
        template, whole = template_for(shape, recorded), bool(entry.get("whole_photo"))
        return cls((width, height), face, entry["refit"], shape, template, whole)


def whole_box(image: Image) -> Floats:
    return np.array([0.0, 0.0, *size_of(image)])
