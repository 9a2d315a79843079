"""What the segmentation network is shown, in training and in use."""

import numpy as np

from facelab.core.arrays import Floats, Image, Size
from facelab.core.boxes import areas, centres
from facelab.core.geometry import apply, corners, crop, similarity

# The network's channels after the first, which is the person's logit.
PARTS = (
    *("skin", "nose", "glasses", "eyes", "brows", "ears", "mouth", "lips"),
    *("hair", "hat", "jewellery", "neck", "clothes"),
)
STRIDE = 2
HEAD_SIDE, HEAD_FACE_SIDE = 256, 113
BODY_PIXELS = 256 * 256
BODY_REACH = np.array([[-4.0, -2.5], [4.0, 9.0]])  # From the face's centre, in face sizes.
POSITION_REACH = 3.0  # The position channels level off at about this many face sizes.

View = tuple[Floats, Size]  # The map from the photo, and the size of the network's input.


def face_size(box: Floats) -> float:
    return float(np.sqrt(areas(box)))


def head_view(box: Floats, turn: int) -> View:
    middle = ((HEAD_SIDE - 1) / 2,) * 2
    scale = HEAD_FACE_SIDE / face_size(box)
    return similarity(centres(box), middle, scale, -np.radians(turn)), (HEAD_SIDE, HEAD_SIDE)


def body_view(box: Floats, turn: int, photo: Size) -> View:
    """As much of the photo as the person can reach."""
    upright = similarity(centres(box), (0, 0), 1 / face_size(box), -np.radians(turn))
    seen = apply(upright, corners(photo))
    low = np.clip(seen.min(axis=0), BODY_REACH[0], -0.5)
    high = np.clip(seen.max(axis=0), 0.5, BODY_REACH[1])
    scale = min(np.sqrt(BODY_PIXELS / (high - low).prod()), HEAD_FACE_SIDE)
    width, height = (32 * np.ceil((high - low) * scale / 32)).astype(int).tolist()
    middle = ((width - 1) / 2, (height - 1) / 2)
    return similarity((low + high) / 2, middle, scale) @ upright, (width, height)


def network_input(image: Image, box: Floats, view: View) -> Image:
    matrix, size = view
    scale = np.sqrt(abs(np.linalg.det(matrix)))
    return with_position(
        crop(image, matrix, size), apply(matrix, centres(box)), scale * face_size(box)
    )


def mirrored(seen: Image) -> Image:
    result = seen[:, ::-1].copy()
    result[..., 3] = 255 - result[..., 3]  # What lay right of the face now lies left of it.
    return result


def with_position(picture: Image, centre: Floats, size: float) -> Image:
    """Add two channels: how far right of the face and below it a pixel is. They pick the person."""
    result = np.empty((*picture.shape[:2], 5), np.uint8)
    across, down = (
        127.5 + 127.5 * np.tanh((np.arange(length) - middle) / (POSITION_REACH * size))
        for length, middle in zip(picture.shape[1::-1], centre, strict=True)
    )
    result[..., :3], result[..., 3], result[..., 4] = picture, across, down[:, None]
    return result
