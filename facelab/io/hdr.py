"""Tone mapping from HLG and PQ (ITU-R BT.2100) to sRGB."""

from functools import cache

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image

PQ, HLG = 16, 18  # Transfer characteristics, as ITU-T H.273 numbers them.
WHITE_NITS = 203  # Diffuse white, by ITU-R BT.2408.
HLG_PEAK_NITS, HLG_SYSTEM_GAMMA = 1000, 1.2
KNEE = 0.7  # Light up to this share of white is kept. Above it, highlights roll off.
_MOST_LIGHT = 8  # In whites. Anything brighter shows as this does.
_TOP = 65535

_LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]])
_FROM_BT2020 = [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
_FROM_P3 = [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]
_FROM_PRIMARIES = {1: np.eye(3), 12: np.array(_FROM_P3)}  # BT.709 and Display P3, by H.273.


def tone_mapped(signal: Floats, transfer: int, primaries: int) -> Image:
    """8-bit sRGB from a 16-bit RGB signal."""
    light = cv2.LUT(signal, _linear_light(transfer))
    if transfer == HLG:  # It holds the scene's light, to which a display adds contrast.
        gain = cv2.pow(cv2.transform(light, _LUMINANCE), HLG_SYSTEM_GAMMA - 1)
        light = cv2.multiply(light, cv2.merge([gain] * 3))
    nits = HLG_PEAK_NITS if transfer == HLG else 10_000
    to_srgb = _FROM_PRIMARIES.get(primaries, np.array(_FROM_BT2020))
    light = cv2.transform(light, to_srgb * (nits / WHITE_NITS / _MOST_LIGHT * _TOP))
    return cv2.LUT(light.clip(0, _TOP, out=light).astype(np.uint16), _srgb_levels())


@cache
def _linear_light(transfer: int) -> Floats:
    """For each 16-bit level, its share of the peak."""
    signal = np.linspace(0, 1, _TOP + 1)
    if transfer == HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, upper).astype(np.float32)
    power = signal ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return (ratio ** (1 / 0.1593017578125)).astype(np.float32)


@cache
def _srgb_levels() -> Image:
    light = np.linspace(0, _MOST_LIGHT, _TOP + 1)
    over = np.maximum(light - KNEE, 0)
    light = np.minimum(light, KNEE) + over / (1 + over / (1 - KNEE))  # Reinhard's curve.
    encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.round(255 * encoded).astype(np.uint8)
