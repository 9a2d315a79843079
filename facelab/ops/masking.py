"""Showing only part of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, Size
from facelab.core.errors import InputError
from facelab.core.geometry import apply, similarity, smooth_curve, spread
from facelab.core.portrait import Picture, Portrait, picture_like
from facelab.core.template import Template
from facelab.io.files import PathLike
from facelab.io.images import ImageLike
from facelab.models.segmentation.masks import MASKS
from facelab.ops import face_region
from facelab.ops.filling import Colour, as_colour
from facelab.ops.finding import FaceLike, PointsLike, find_portrait
from facelab.ops.segmenting import segment

TRANSPARENT, OVAL = "transparent", "oval"

REGION = options.Option(
    "region", "face", "What to keep: a template's region, a segmented part, or oval.", many=True
)
BACKGROUND = options.Option("background", "white", "A colour, or transparent.")
INVERT = options.Flag("invert", False, "Hide the regions, and keep the rest.")
FEATHER = options.Number("feather", 0.0, "The edge's width in pixels.", 0, 1000, slider=(0, 60))
BY = options.Choice(
    "by", "points", "What outlines a region that both know, such as face.", ("points", "parts")
)


@dataclass(frozen=True)
class Plain:
    colour: tuple[int, ...] | None  # None is transparent.

    @classmethod
    def named(cls, background: Any, others: str = "") -> "Plain":
        if isinstance(background, str) and background == TRANSPARENT:
            return cls(None)
        return cls(as_colour("background", background, f", {TRANSPARENT!r}{others}"))

    def behind(self, picture: Image, opacity: Floats, points: Floats | None = None) -> Image:
        if self.colour is None:
            alpha = cv2.convertScaleAbs(opacity, alpha=255)
            # What is invisible is also gone, or any editor would bring the photo back.
            return np.dstack([cv2.copyTo(picture, alpha), alpha])
        return cv2.blendLinear(picture, np.full_like(picture, self.colour), opacity, 1 - opacity)


def mask(
    image: ImageLike,
    region: str | Sequence[str] = REGION.default,
    background: Colour = BACKGROUND.default,
    *,
    invert: bool = INVERT.default,
    feather: float = FEATHER.default,
    by: str = BY.default,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    model: PathLike | None = None,
) -> Picture:
    """Keep some regions of a picture, and put a colour or transparency in place of the rest.

    Parameters
    ----------
    image, points, face, model
        As in `align`.
    region : str or list of str
        The template's regions, such as "face", "eyes", "mouth", "ears" and "neck", which follow
        smooth curves through their points; parts as `segment` finds them, such as "person", "head"
        and "skin"; or "oval", the ellipse that the face fills.
    background : str or (r, g, b)
        A colour, or "transparent".
    invert : bool
        Hide the regions, and keep the rest.
    feather : float
        The edge's width in pixels.
    by : str
        Whether "points" or "parts" outline a region that both know. Hair is always a part.

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
        It has four channels on a transparent background.

    Examples
    --------
    >>> facelab.mask("a.jpg", ["face", "ears"], "transparent").shape
    (600, 512, 4)
    """
    backdrop, feather, by = Plain.named(background), FEATHER.check(feather), BY.check(by)
    portrait = find_portrait(image, points, face, model)
    opacity = mask_of(portrait, region, by)
    if feather:
        opacity = cv2.GaussianBlur(opacity, (0, 0), feather / 4)
    opacity = 1 - opacity if INVERT.check(invert) else opacity
    if portrait.image.shape[2] == 4:  # What an earlier mask hid stays hidden.
        opacity = opacity * (portrait.image[..., 3] / np.float32(255))
    result = portrait.changed(
        backdrop.behind(np.ascontiguousarray(portrait.image[..., :3]), opacity)
    )
    settings = {"background": background, "invert": invert, "feather": feather, "by": by}
    return picture_like(image, result.after("mask", region=region, **settings))


def mask_of(portrait: Portrait, regions: str | Sequence[str], by: str = BY.default) -> Floats:
    """How much of each pixel is in any of the regions, as float32."""
    names = list(regions) if isinstance(regions, list | tuple) else [regions]
    template, total = portrait.template, np.zeros(portrait.size[::-1], np.float32)
    outlined = [OVAL, "face", *(name for name in template.regions if name != "hair")]
    if unknown := [name for name in names or [""] if name not in (*outlined, *MASKS)]:
        known = ", ".join(dict.fromkeys([*outlined, *MASKS]))
        raise InputError(f"there is no region {unknown[0]!r}; there are {known}")
    parts = [name for name in names if name in MASKS and (by == "parts" or name not in outlined)]
    # Their soft edges add up where two regions meet, which leaves no seam.
    for name in set(names) - set(parts):
        total += region_mask(portrait.points, template, name, portrait.size)
    if len(names) > 1:
        total = cv2.morphologyEx(
            total, cv2.MORPH_CLOSE, np.ones((2 * round(spread(portrait.points) / 60) + 1,) * 2)
        )
    if parts:
        total += segment(portrait).mask(parts)
    return np.minimum(total, 1)


def region_mask(points: Floats, template: Template, name: str, size: Size) -> Floats:
    canvas = np.zeros(size[::-1], np.uint8)
    for outline in _outlines(points, template, name):
        curve = (16 * outline).round().astype(np.int32)
        cv2.fillPoly(canvas, [curve], (255,), cv2.LINE_AA, 4)
        if name.endswith(("brow", "brows")) and "irises" not in template.regions:
            # Such a brow is one line along its top, so it is given a usual thickness.
            thickness = max(1, round(0.12 * spread(points[template.face])))
            cv2.polylines(
                canvas,
                [curve + np.int32(4 * thickness) * np.array([0, 1], np.int32)],
                False,
                (255,),
                thickness,
                cv2.LINE_AA,
                4,
            )
    return canvas.astype(np.float32) / 255


def _outlines(points: Floats, template: Template, name: str) -> list[Floats]:
    if name in template.regions:
        return [
            smooth_curve(points[list(own)], closed=True)
            for own in template.regions[name]
            if len(own) > 2
        ]
    face = face_region.outline(points, template)
    if name != OVAL:
        return [smooth_curve(face, closed=True)]
    upright = similarity((0, 0), (0, 0), angle=-template.tilt(points) if template.has_tilt else 0)
    low, high = (extreme(apply(upright, face), axis=0) for extreme in (np.min, np.max))
    angles = np.linspace(0, 2 * np.pi, 180)
    oval = (low + high) / 2 + np.c_[np.cos(angles), np.sin(angles)] * (high - low) / 2
    return [apply(np.linalg.inv(upright), oval)]
