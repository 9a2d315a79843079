"""Keeping fine detail where pictures are mixed.

Pores and hairs of different faces don't line up, so a mean cancels them. Their local strength is
measured in each picture, and the mean's detail is scaled up to match (Tiddeman, Burt and Perrett,
2001).
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.geometry import scaled_size, spread
from facelab.core.template import Template
from facelab.ops import face_region

DETAIL_SIGMA = 1 / 130  # Of the distance between the outer eye corners.
OCTAVES, SPAN_CELLS = 3, 32
# Coarser detail is more form than texture, and raising it much would draw halos around features.
MOST_GAINS = (12.0, 4.0, 1.4)
FAINT = 0.05  # Grey levels. Detail below this is rounding.


def detail_box(face: float) -> Size:
    """The blur that parts detail from form, for a face of that many pixels."""
    return (2 * max(1, round(face / 110)) + 1,) * 2


def face_detail(image: Image, points: Floats, template: Template) -> float:
    """The standard deviation of the face's grey levels above a fine Gaussian blur."""
    outline = face_region.outline(points, template, 0)
    window, corner = face_region.window_around(outline, size_of(image))
    grey = cv2.cvtColor(image[window], cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = grey - cv2.GaussianBlur(
        grey, (0, 0), max(0.4, DETAIL_SIGMA * eye_span(points, template))
    )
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


@dataclass(frozen=True)
class Spectrum:
    """A picture's grey levels in octaves of detail, finest first."""

    bands: list[Floats]
    span: float  # The face's scale: the distance between the outer eye corners, in pixels.

    @classmethod
    def of(cls, image: Floats, span: float) -> "Spectrum":
        levels = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32, copy=False)]
        for octave in range(OCTAVES):  # Each blur adds to the one before.
            sigma = max(0.6, DETAIL_SIGMA * span) * (
                np.sqrt(3) * 2 ** (octave - 1) if octave else 1
            )
            levels.append(cv2.GaussianBlur(levels[-1], (2 * round(2.5 * sigma) + 1,) * 2, sigma))
        return cls([fine - coarse for fine, coarse in pairwise(levels)], span)

    def amplitudes(self) -> Floats:
        """Each band's local root mean square, `(h, w, OCTAVES)`, on a coarser grid."""
        cells = scaled_size(size_of(self.bands[0]), min(1, SPAN_CELLS / self.span))
        squares = (
            cv2.resize(band * band, cells, interpolation=cv2.INTER_AREA) for band in self.bands
        )
        return np.sqrt(
            np.dstack([cv2.GaussianBlur(own, (0, 0), 1 + n / 2) for n, own in enumerate(squares)])
        )

    def scaled(self, image: Floats, gains: Floats) -> Image:
        """The picture with each band times its gain, which lies on any grid over it."""
        size = size_of(image)
        extra = sum(
            band * cv2.resize(g - 1, size)
            for band, g in zip(self.bands, cv2.split(gains), strict=True)
        )
        return cv2.add(image, cv2.cvtColor(np.asarray(extra), cv2.COLOR_GRAY2RGB), dtype=cv2.CV_8U)


def eye_span(points: Floats, template: Template) -> float:
    """About the distance between the outer eye corners, or its like in an unknown scheme."""
    if template.has_eyes:
        return max(1.45 * math.dist(*template.eyes(points)), 1)
    return max(1.5 * spread(points), 1)


def with_amplitudes(image: Floats, wanted: Floats, span: float) -> Image:
    """A picture, of any depth, whose detail has about the `wanted` amplitudes."""
    spectrum = Spectrum.of(image, span)
    own = spectrum.amplitudes()
    gains = (cv2.resize(wanted, size_of(own)) + FAINT) / (own + FAINT)
    return spectrum.scaled(image, np.clip(gains, 0.3, MOST_GAINS).astype(np.float32))


def with_face_detail(image: Image, points: Floats, template: Template, wanted: float) -> Image:
    """With its finest band scaled until `face_detail` is as wanted. Resampling takes some away."""
    spectrum = Spectrum.of(image, eye_span(points, template))
    result, extra, before = image, 0.0, face_detail(image, points, template)
    for _ in range(3):
        shortfall = wanted - face_detail(result, points, template)
        extra = float(np.clip(extra + shortfall / max(0.7 * before, 1e-3), -0.4, 1.5))
        result = spectrum.scaled(image, np.array([[[1 + extra, *[1] * (OCTAVES - 1)]]], np.float32))
    return result
