"""Draws the README's picture: `python docs/picture.py`."""

from pathlib import Path

import numpy as np

import facelab
from facelab.ui.photos import ASTRONAUT, HOPPER

if __name__ == "__main__":
    frames = list(facelab.morph([ASTRONAUT, HOPPER], frames=5, size=(280, 340)))
    for end in (0, -1):
        frames[end] = facelab.draw_faces(frames[end], facelab.landmarks(frames[end], max_faces=1))
    facelab.write_image(Path(__file__).with_name("picture.jpg"), np.hstack(frames))
