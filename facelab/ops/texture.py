"""Keeping fine detail where pictures are mixed.

Pores and hairs of different faces don't line up, so a mean cancels them. Their local strength is
measured in each picture, and the mean's detail is scaled up to match (Tiddeman, Burt and Perrett,
2001).
"""

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.template import Template
from facelab.ops import face_region

DETAIL_SIGMA = 1 / 130  # Of the distance between the outer eye corners.


def detail_box(face: float) -> Size:
    """The blur that parts detail from form, for a face of that many pixels."""
    return (2 * max(1, round(face / 110)) + 1,) * 2


def face_detail(image: Image, points: Floats, template: Template) -> float:
    """The standard deviation of the face's grey levels above a fine Gaussian blur."""
    outline = face_region.outline(points, template, 0)
    window, corner = face_region.window_around(outline, size_of(image))
    grey = cv2.cvtColor(image[window], cv2.COLOR_RGB2GRAY).astype(np.float32)
    eye_span = 1.45 * np.linalg.norm(np.diff(template.eyes(points), axis=0))
    detail = grey - cv2.GaussianBlur(grey, (0, 0), max(0.4, DETAIL_SIGMA * eye_span))
    inside = face_region.mask(outline - corner, size_of(grey), 0) > 0
    return float(detail[inside].std()) if inside.any() else 0.0


def detail_products(first: Image, second: Image, box: Size) -> list[Floats]:
    """Of two grey pictures' details: each one's square, and their product."""
    a, b = (cv2.subtract(own, cv2.blur(own, box), dtype=cv2.CV_32F) for own in (first, second))
    return [a * a, b * b, a * b]


def detail_moments(products: Floats, reach: int) -> Floats:
    """From those three as channels: the local strength of each detail, and their covariance."""
    first, second, shared = cv2.split(cv2.blur(products, (2 * reach + 1,) * 2).clip(0) + 0.2)
    return np.dstack([np.sqrt(first), np.sqrt(second), shared])


def gain_of_mix(moments: Floats, share: Floats) -> Floats:
    """What restores the detail where the second picture has that share."""
    first, second, shared = cv2.split(moments)
    first, second = (1 - share) * first, share * second
    return (first + second) / np.sqrt(first**2 + second**2 + 2 * share * (1 - share) * shared)


def extra_detail(gain: Floats) -> Image:
    """A gain from 1 to 3, as `sharpened` takes it."""
    return cv2.convertScaleAbs(np.maximum(gain - 1, 0), alpha=128)


def sharpened(image: Image, extra: Image, box: Size) -> Image:
    """With `extra` / 128 of its grey levels' detail added."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    form = cv2.blur(grey, box)
    lighter, darker = (
        cv2.cvtColor(cv2.multiply(cv2.subtract(a, b), extra, scale=1 / 128), cv2.COLOR_GRAY2RGB)
        for a, b in ((grey, form), (form, grey))
    )
    return cv2.subtract(cv2.add(image, lighter, dst=lighter), darker, dst=lighter)
