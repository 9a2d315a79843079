"""Overlays. Strokes follow the size of the picture and of each face, so they read at any size."""

import re
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from facelab.core import options
from facelab.core.arrays import Floats, Image, Indices, size_of
from facelab.core.boxes import centres
from facelab.core.face import Face, as_faces
from facelab.core.geometry import apply, crop, resize, resizing, scaled_size, similarity
from facelab.core.portrait import Picture, Portrait
from facelab.io.images import ImageLike, read_image

Colour = tuple[int, int, int]

BOX_COLOUR = (0, 230, 140)
MARK_COLOUR = (255, 40, 70)
FEW_POINTS = 10
RINGED_ERROR = 0.03  # Of the box's longer side. A clear face's points stay below it.
DARK, WHITE = (15, 20, 25), (255, 255, 255)
# A line takes the colour of the first of these that its name has.
FEATURE_COLOURS = {
    "jaw|face_side": (70, 190, 255),
    "brow": (255, 205, 50),
    "nose|nostril": (190, 150, 255),
    "eye|lid|iris|pupil": (0, 230, 140),
    "lip": (255, 110, 150),
    "": (255, 150, 70),
}
_SUBPIXEL_BITS = 4
# OpenCV's own small circles come out as diamonds.
_DOT = np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(16) * np.pi / 8])


def draw_faces(
    image: ImageLike, faces: Face | Sequence[Face] | ArrayLike, side: int | None = None
) -> Picture:
    """Draw each face's box, number, pose and points.

    Points out of sight are red. A doubtful point has a ring whose radius is its expected error.

    Parameters
    ----------
    image : path, array, Portrait or anything that `read_image` takes
    faces : Face, box, or a list of either
    side : int, optional
        First resize the photo so that its longer side has this many pixels.

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait
        A copy.

    Examples
    --------
    >>> overlay = facelab.draw_faces("a.jpg", facelab.landmarks("a.jpg"))
    """
    photo, faces = read_image(image), as_faces(faces)
    old = size = size_of(photo)
    if side is not None:
        scale = options.whole_number("side", side, 1, options.MAX_SIDE) / max(old)
        size = scaled_size(old, scale)
    canvas, matrix = resize(photo, size).copy(), resizing(old, size)
    for place, face in enumerate(faces, 1):
        number = face.number or place
        box = apply(matrix, np.reshape(face.box, (2, 2)) - 0.5)
        if face.points is None:
            _draw_box(canvas, box, [f"{number}: {face.score:.2f}", str(number)], weight=1.0)
        else:
            name = str(number) if len(faces) > 1 or face.number else ""
            _draw_box(
                canvas, box, [*(f"{name} {text}".strip() for text in readings(face)), name], 0.7
            )
            extent = float(np.ptp(box, axis=0).max())
            draw_points(canvas, apply(matrix, face.points), face, extent)
    if isinstance(image, Portrait):
        return image.changed(canvas, apply(matrix, image.points))
    return canvas


def readings(face: Face) -> list[str]:
    """Its pose and openness in words, from the fullest to the briefest."""
    if not (face.pose and face.openness) or face.fits_poorly:
        return []
    (pitch, yaw, roll), (left, right, mouth) = map(round, face.pose), face.openness
    pose = f"yaw {yaw}  pitch {pitch}  roll {roll}"
    return [f"{pose}  eyes {(left + right) / 2:.2f}  mouth {mouth:.2f}", pose]


def line_colour(name: str) -> Colour:
    return next(colour for words, colour in FEATURE_COLOURS.items() if re.search(words, name))


def close_up(image: Image, face: Face, side: int) -> Image:
    """A square around one face, stood upright, with its points."""
    middle = ((side - 1) / 2,) * 2
    centre, extent = centres(np.array(face.box)), max(face.width, face.height)
    reach = 0 if face.points is None else np.abs(face.points - centre).max()
    scale = side / max(1.3 * extent, 2.1 * reach)
    matrix = similarity(centre, middle, scale, -np.radians(face.turn))
    canvas = crop(image, matrix, (side, side))
    if face.points is not None:
        draw_points(canvas, apply(matrix, face.points), face, scale * extent)
    return canvas


def captioned(image: Image, text: str) -> Image:
    """A copy with white text on a dark band, at the bottom."""
    canvas, (width, height) = image.copy(), size_of(image)
    size = max(10, min(width // 14, height // 22))
    scale = cv2.getFontScaleFromHeight(cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    (length, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    left, bottom, gap = (width - length) // 2, height - size, size // 3
    band = canvas[
        max(0, bottom - size - gap) : bottom + gap, max(0, left - gap) : left + length + gap
    ]
    band //= 3
    cv2.putText(
        canvas, text, (left, bottom), cv2.FONT_HERSHEY_SIMPLEX, scale, WHITE, 1, cv2.LINE_AA
    )
    return canvas


def tiled(pictures: Sequence[Image], columns: int) -> Image:
    """Pictures of one size on a white sheet, in reading order."""
    columns = min(columns, len(pictures))
    spare = -len(pictures) % columns
    padded = np.pad(pictures, ((0, spare), (2, 2), (2, 2), (0, 0)), constant_values=255)
    return np.vstack(
        [np.hstack(list(row)) for row in padded.reshape(-1, columns, *padded.shape[1:])]
    )


def draw_mesh(image: Image, vertices: Floats, triangles: Indices) -> Image:
    canvas, stroke = image.copy(), max(1, round(max(size_of(image)) / 900))
    corners = list(_fixed_point(vertices[triangles]))
    cv2.polylines(canvas, corners, True, BOX_COLOUR, stroke, cv2.LINE_AA, _SUBPIXEL_BITS)
    draw_dots(canvas, vertices, WHITE, 1.2 * stroke)
    return canvas


def _draw_box(canvas: Image, box: Floats, labels: list[str], weight: float) -> None:
    """Draw a box `(2, 2)` with the first label that fits its width, or else the last."""
    longer = max(size_of(canvas))
    (left, top), (right, bottom) = box
    stroke = weight * min(longer / 330, max((bottom - top) / 20, longer / 700))
    draw_rectangle(canvas, box, BOX_COLOUR, stroke)

    text_height = max(8, round(float(np.clip((bottom - top) / 5, longer / 110, longer / 50))))
    thickness, gap = max(1, text_height // 9), text_height // 4
    font_scale = cv2.getFontScaleFromHeight(cv2.FONT_HERSHEY_SIMPLEX, text_height, thickness)
    for label in labels:
        (width, height), _ = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, font_scale, thickness)
        if label and (width <= right - left or label is labels[-1]):
            x, y = round(max(left, 0)), round(max(top, height + 2 * gap))
            cv2.rectangle(
                canvas, (x, y - height - 2 * gap), (x + width + 2 * gap, y), BOX_COLOUR, -1
            )
            style = (cv2.FONT_HERSHEY_SIMPLEX, font_scale, DARK, thickness, cv2.LINE_AA)
            cv2.putText(canvas, label, (x + gap, y - gap), *style)
            return


def ringed_errors(face: Face) -> list[tuple[int, float]]:
    """The index and the expected error of each point that is in doubt."""
    errors = [] if face.errors is None else face.errors.tolist()
    least = RINGED_ERROR * max(face.width, face.height)
    return [(index, error) for index, error in enumerate(errors) if error > least]


def draw_points(canvas: Image, points: Floats, face: Face, box_side: float) -> None:
    """`points` are the face's, on the canvas. Those in doubt or out of sight are marked."""
    extent, longer = 0.8 * box_side, max(size_of(canvas))
    radius = max(0.8, min(extent / 60, max(extent / 100, longer / 350)))
    if len(points) < FEW_POINTS:  # Each must catch the eye alone.
        radius = max(2.0, extent / 28)
        for colour, size in ((WHITE, 1.3 * radius), (MARK_COLOUR, radius - 0.5)):
            draw_dots(canvas, points, colour, size)
        return
    # Seen on a screen, dark edges would turn a small face's colours grey.
    edged = radius >= 1.5 and extent > longer / 10
    if face.template and face.template.lines:
        stroke = radius * (0.7 if edged else 1.5)
        for name, line in face.template.lines.items():
            draw_line(canvas, points[list(line)], line_colour(name), stroke, edged)
        if extent < 40:  # Dots would bury so small a face.
            return
    pen = (WHITE, max(1, round(radius / 4)), cv2.LINE_AA, _SUBPIXEL_BITS)
    for index, error in ringed_errors(face):
        ring = points[index] + error * box_side / max(face.width, face.height) * _DOT
        cv2.polylines(canvas, [_fixed_point(ring)], True, *pen)
    layers = [(DARK, 1.25 * radius)] if edged else []
    for colour, size in (*layers, (WHITE, radius - 0.7)):
        draw_dots(canvas, points, colour, size)
    draw_dots(canvas, points[face.hidden], MARK_COLOUR, radius)


def draw_dots(canvas: Image, points: Floats, colour: Colour, radius: float) -> None:
    for dot in _fixed_point(points[:, None] + radius * _DOT):
        cv2.fillConvexPoly(canvas, dot, colour, cv2.LINE_AA, _SUBPIXEL_BITS)


def draw_rectangle(canvas: Image, box: Floats, colour: Colour, stroke: float) -> None:
    (left, top), (right, bottom) = box
    outline = np.array([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])
    draw_line(canvas, outline, colour, stroke, edged=stroke >= 1.5)


def draw_line(canvas: Image, points: Floats, colour: Colour, stroke: float, edged: bool) -> None:
    """A dark edge keeps a line visible on any background."""
    layers = [(DARK, 1.6 * stroke)] if edged else []
    for ink, width in (*layers, (colour, stroke)):
        pen = (ink, max(1, round(width)), cv2.LINE_AA, _SUBPIXEL_BITS)
        cv2.polylines(canvas, [_fixed_point(points)], False, *pen)


def _fixed_point(points: Floats) -> Floats:
    return np.round(points * 2**_SUBPIXEL_BITS).astype(np.int32)
