"""The live view. The page sends small frames and draws the answers; no frame is stored."""

import base64
import io
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gradio as gr
import PIL.Image

from facelab.core.errors import FacelabError, InputError
from facelab.core.template import IBUG68
from facelab.models.tracking import Tracker
from facelab.viz.drawing import line_colour

MOST_CAMERAS, MOST_FACES, MOST_SIDE = 8, 8, 1280
IDLE_SECONDS = 10  # A camera that is silent for so long is forgotten.


@dataclass
class Camera:
    tracker: Tracker = field(default_factory=lambda: Tracker(max_faces=MOST_FACES))
    busy: threading.Lock = field(default_factory=threading.Lock)
    used_at: float = field(default_factory=time.monotonic)


_cameras: dict[str, Camera] = {}  # By the random key that each page makes up.
_lock = threading.Lock()


def build() -> None:
    gr.HTML(
        html_template="""<div class="camera"><div class="view"><canvas hidden></canvas></div>
            <button>Start the camera</button>
            <div class="status"><p role="status"></p></div></div>""",
        js_on_load=Path(__file__).with_name("webcam.js").read_text(encoding="utf-8"),
        server_functions=[follow],
        apply_default_css=False,
        elem_id="webcam",
        outlines=[
            {"colour": line_colour(name), "points": line} for name, line in IBUG68.lines.items()
        ],
    )


def follow(request: Any) -> dict[str, Any]:
    """The faces in a camera's next frame: `{"key": ..., "jpeg": its base64}`."""
    try:
        key, data = str(request["key"])[:64], io.BytesIO(base64.b64decode(request["jpeg"]))
        with PIL.Image.open(data, formats=["JPEG"]) as frame:
            if max(frame.size) > MOST_SIDE:
                raise InputError(f"A camera's frame may have up to {MOST_SIDE} px a side")
            if not (camera := _camera(key)).busy.acquire(blocking=False):
                raise InputError("A camera sends one frame at a time")
            try:
                faces = camera.tracker(frame)
            finally:
                camera.busy.release()
    except FacelabError as error:
        return {"error": f"{error}."}
    except (KeyError, TypeError, ValueError, OSError, PIL.Image.DecompressionBombError, Warning):
        return {"error": "A camera's frame must be a JPEG."}
    shapes = ((face.number, face.points) for face in faces if face.points is not None)
    return {"faces": [{"number": n, "points": points.round(1).tolist()} for n, points in shapes]}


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
