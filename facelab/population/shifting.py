"""Changing a face in its own photo: its shape, then its colours, then its fine detail."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.geometry import spread
from facelab.core.portrait import Portrait
from facelab.core.template import Template
from facelab.ops import face_region, lips, texture
from facelab.ops.masking import region_mask
from facelab.ops.reshaping import Edit, reshaped
from facelab.ops.segmenting import person_of
from facelab.population.layout import Layout, Sample
from facelab.population.statistics import Mean

STILL_ABOVE = 0.4  # Of the way from the brows to the hairline, the forehead doesn't move.
BLACK = np.float32(12)  # Added to all levels, so that no ratio is of next to nothing.
AROUND_RATIO = 0.15
FACE, HEAD = "face", "head"


def shifted(
    sample: Sample,
    start: Mean,
    end: Mean,
    amounts: tuple[float, float, float],
    regions: Sequence[str],
) -> Edit:
    """`amounts` are of shape, texture and colour."""
    (shape, detail, colour), layout = amounts, sample.layout
    back = np.linalg.inv(layout.onto_canvas(sample.points))[:2, :2]
    edit = moved(sample, shape * (end.shape - start.shape) @ back.T, regions)
    image, where = edit.image, _opacity(layout, regions)
    if colour:
        image = _with_colour(
            image, edit.points, layout, colour * _colour_ratio(start, end, layout), where
        )
    if colour or detail:
        image = _with_texture(image, edit, layout, where, _detail_ratio(start, end) * detail)
    if HEAD in regions and colour:  # The head's outline takes in some of the wall.
        image = _on_the_person(image, Portrait(edit.image, edit.points, layout.template))
    if lips.has_lips(layout.template) and shape:
        image = _with_teeth(image, sample, edit.points, end if shape > 0 else start)
    return replace(edit, image=image)


def moved(sample: Sample, travel: Floats, regions: Sequence[str] = (FACE,)) -> Edit:
    """Move those regions' points by `travel`. Unless that is the head, the forehead holds still."""
    points, template = sample.points, sample.layout.template
    moving = _points_of(template, regions)
    if not travel[moving].any():
        return Edit(sample.image.copy(), points)
    wanted, still = points.copy(), np.empty((0, 2))
    wanted[moving] += travel[moving]
    meshed = sorted({*moving, *template.face})
    if template.ibug68 and meshed == template.face:
        # The row clears the brows wherever they go.
        higher = np.where((wanted[:, 1:] < points[:, 1:]), wanted, points)
        still = face_region.forehead(higher, template, STILL_ABOVE)[1:-1]
    ends = [points, wanted]
    if lips.has_lips(template):
        ends = [lips.Opening.of(own, template).parted(own, template) for own in ends]
    edit = reshaped(sample.image, *(np.vstack([own[meshed], still]) for own in ends))
    result = edit.move(points)
    result[meshed] = wanted[meshed]
    return replace(edit, points=result)


def _points_of(template: Template, regions: Sequence[str]) -> list[int]:
    whole = {FACE: template.face, HEAD: range(len(template))}
    return sorted({n for name in regions for n in whole.get(name) or template.indices(name)})


def _opacity(layout: Layout, regions: Sequence[str]) -> Floats:
    """Where the colours change, on the canvas."""
    shape, template, masks = layout.shape, layout.template, []
    for name in regions:
        if name == FACE:
            masks.append(
                face_region.mask(
                    face_region.outline(shape, template, STILL_ABOVE), layout.size, 0.2
                )
            )
        elif name == HEAD:
            masks.append(
                face_region.mask(cv2.convexHull(shape.astype(np.float32))[:, 0], layout.size, 0.15)
            )
        else:
            own, reach = (
                region_mask(shape, template, name, layout.size),
                0.06 * spread(shape[template.face]),
            )
            masks.append(np.minimum(3 * cv2.GaussianBlur(own, (0, 0), reach), 1))
    return np.max(masks, axis=0)


def _colour_ratio(start: Mean, end: Mean, layout: Layout) -> Floats:
    """The log of it. A difference would turn skin grey where it darkens, and dark skin black."""
    ratio = np.log((end.texture + BLACK) / (start.texture + BLACK))
    # Around the face, one mean may have hair where the other has its wall.
    face = face_region.mask(face_region.outline(layout.shape, layout.template), layout.size, 0.1)
    most = (AROUND_RATIO + 3 * face)[..., None]
    return ratio.clip(-most, most)


def _with_colour(
    image: Image, points: Floats, layout: Layout, ratio: Floats, where: Floats
) -> Image:
    window, change = layout.spread_over(ratio * where[..., None], points, size_of(image))
    result = image.copy()
    result[window] = cv2.add(
        image[window], (image[window] + BLACK) * np.expm1(change), dtype=cv2.CV_8U
    )
    return result


def _on_the_person(changed: Image, before: Portrait) -> Image:
    if (found := person_of(before)) is None:
        return changed
    opacity = found.mask()
    return cv2.blendLinear(changed, before.image, opacity, 1 - opacity)


def _detail_ratio(start: Mean, end: Mean) -> Floats:
    if start.amplitudes is None or end.amplitudes is None:
        return np.zeros((1, 1, texture.OCTAVES), np.float32)
    ratio = np.log((end.amplitudes + 0.3) / (start.amplitudes + 0.3))
    return cv2.GaussianBlur(ratio, (0, 0), 1).clip(-0.8, 0.8)


def _with_texture(
    image: Image, edit: Edit, layout: Layout, where: Floats, log_ratio: Floats
) -> Image:
    """Give the detail its strength from before the colours changed, times the ratio.

    Adding another face's colours cancels detail, which would make a continuum soft in its middle.
    """
    change = np.dstack([cv2.resize(log_ratio, layout.size), np.ones_like(where)]) * where[..., None]
    window, change = layout.spread_over(change, edit.points, size_of(image))
    span = texture.eye_span(edit.points, layout.template)
    before, spectrum = (
        texture.Spectrum.of(edit.image[window], span).amplitudes(),
        texture.Spectrum.of(image[window], span),
    )
    change = cv2.resize(change, size_of(before), interpolation=cv2.INTER_AREA)
    gains = (before * np.exp(change[..., :-1]) + 0.3) / (spectrum.amplitudes() + 0.3)
    gains = 1 + (gains.clip(0.7, 2) - 1) * np.minimum(3 * change[..., -1:], 1) * (1, 1, 0.3)
    result = image.copy()
    result[window] = spectrum.scaled(image[window], gains.astype(np.float32))
    return result


def _with_teeth(image: Image, sample: Sample, points: Floats, towards: Mean) -> Image:
    """Shut lips have nothing behind them, so a mouth that opens gets the mean's inside."""
    layout, template = sample.layout, sample.layout.template
    before, after, theirs = (
        lips.Opening.of(own, template) for own in (sample.points, points, towards.shape)
    )
    share = (1 - before.openness) * theirs.openness * np.clip((after.gap - before.gap) / 0.02, 0, 1)
    if not share:
        return image
    own, usual = (
        face_region.skin_range(picture, shape, template).mean()
        for picture, shape in ((sample.image, sample.points), (towards.texture, layout.shape))
    )
    # Darker skin doesn't mean darker teeth, but dimmer light does.
    brightness = float(np.clip(own / max(usual, 1), 0.3, 1.2))
    teeth = cv2.convertScaleAbs(towards.picture(), alpha=brightness**0.5)
    return lips.with_inside(image, points, template, Portrait(teeth, layout.shape, template), share)
