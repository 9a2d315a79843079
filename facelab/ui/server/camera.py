"""Live points. The page sends small frames and draws the answers; no frame is stored."""

import io
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import PIL.Image

from facelab.core.errors import InputError
from facelab.models.tracking import Tracker
from facelab.ui.views.blocks import outlines
from facelab.viz.drawing import readings, ringed_errors

MOST_CAMERAS, MOST_FACES, MOST_SIDE = 8, 8, 1280
IDLE_SECONDS = 10  # A camera that is silent for so long is forgotten.


@dataclass
class Camera:
    tracker: Tracker = field(default_factory=lambda: Tracker(max_faces=MOST_FACES))
    busy: threading.Lock = field(default_factory=threading.Lock)
    used_at: float = field(default_factory=time.monotonic)


_cameras: dict[str, Camera] = {}  # One for a workspace, however often it is started.
_lock = threading.Lock()


def follow(workspace: str, jpeg: bytes) -> dict[str, Any]:
    """The faces in a camera's next frame."""
    try:
        with PIL.Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as frame:
            if max(frame.size) > MOST_SIDE:
                raise InputError(f"a camera's frame may have up to {MOST_SIDE} px a side")
            with (camera := _camera(workspace)).busy:
                faces = camera.tracker(frame)
    except (OSError, PIL.Image.DecompressionBombError, Warning) as error:
        raise InputError("a camera's frame must be a JPEG") from error
    return {
        "faces": [np.round(np.asarray(face.points), 1).tolist() for face in faces],
        "hidden": [np.flatnonzero(face.hidden).tolist() for face in faces],
        "rings": [ringed_errors(face) for face in faces],
        "reading": next((text for face in faces for text in readings(face)), ""),
        "lines": outlines(camera.tracker.template),
    }


def _camera(key: str) -> Camera:
    with _lock:
        if key not in _cameras:
            if len(_cameras) >= MOST_CAMERAS:
                raise InputError(f"{MOST_CAMERAS} cameras are running already; try again later")
            _cameras[key] = Camera()
            threading.Thread(target=_forget_when_idle, args=[key], daemon=True).start()
        _cameras[key].used_at = time.monotonic()
        return _cameras[key]


def _forget_when_idle(key: str) -> None:
    while True:
        time.sleep(IDLE_SECONDS / 2)
        with _lock:
            if time.monotonic() - _cameras[key].used_at > IDLE_SECONDS:
                del _cameras[key]
                return
