"""The Video tab: a video from the tray, and the live camera."""

from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core import options
from facelab.core.geometry import crop, similarity
from facelab.io.images import read_image
from facelab.io.video import write_video
from facelab.jobs import track
from facelab.models import checkpoint
from facelab.models.keypoints import model_path
from facelab.ui import hosted
from facelab.ui.photos import HOPPER
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Panel, Scene, Tab, menu
from facelab.ui.workspace.tasks import Task

EXAMPLE, EXAMPLE_FRAMES = "the example", 36
DOWNLOADS = {".mp4": "Video (MP4)", ".json": "JSON", ".csv": "CSV", ".png": "Chart (PNG)"}


@dataclass(frozen=True)
class Tracked:
    files: dict[str, Path]  # By their suffix.
    summary: str


def controls(scene: Scene) -> list[Block]:
    return [control(scene, _video(scene)), *(control(scene, option) for option in _tracking())]


def result(scene: Scene) -> list[Block | None]:
    tracked = _tracked(scene)
    return [
        blocks.video(scene, tracked.files[".mp4"]),
        blocks.status(tracked.summary),
        blocks.buttons(*(blocks.action(label, suffix) for suffix, label in DOWNLOADS.items())),
        blocks.gallery("Over time", [blocks.tile(read_image(tracked.files[".png"]), "")], "large"),
    ]


def camera(_: Scene) -> list[Block]:
    return [{"kind": "camera"}]


@cache
def _tracking() -> tuple[options.Option[Any], ...]:
    """The job's options, without the models that need a box in every frame."""
    records = {name: checkpoint.read_record(model_path(name)) for name in track.MODEL.choices}
    able = [name for name, record in records.items() if record["framing"]["refit"] != "none"]
    return replace(track.MODEL, choices=able), track.MAX_FACES, track.SMOOTH


def _video(scene: Scene) -> options.Choice[str]:
    latest_first = [*reversed(scene.tray.attached("video")), EXAMPLE]
    return menu("video", latest_first, "Add a video to the tray to follow its faces.")


def _tracked(scene: Scene) -> Tracked:
    own, values = (
        scene.tray.attached("video").get(scene[_video(scene)]),
        scene.arguments(*_tracking()),
    )

    def run(task: Task) -> Tracked:
        file = own.file if own else _example(task.folder)
        formats = {"format": [suffix[1:] for suffix in DOWNLOADS]}
        folder = task.folder / "tracked"
        outcome = hosted.perform(
            track.JOB, [file], values | formats, folder, file.parent, task.progress
        )
        found = outcome.notices[-1].removeprefix(f"{file.name}: ")
        return Tracked({path.suffix: path for path in outcome.files}, f"Found {found}")

    return scene.later("video", (own, *values.values()), run, "video" if own else "example video")


def _example(folder: Path) -> Path:
    """A portrait that sways."""
    photo, phases = read_image(HOPPER), np.linspace(0, 2 * np.pi, EXAMPLE_FRAMES, endpoint=False)
    views = (
        similarity(
            (262, 235), (240 + 22 * np.sin(p), 180), 1.2 + 0.04 * np.cos(p), 0.12 * np.sin(p)
        )
        for p in phases
    )
    write_video(path := folder / "example.mp4", (crop(photo, v, (480, 360)) for v in views), 18)
    return path


def _download(suffix: str, scene: Scene) -> Path:
    return _tracked(scene).files[suffix]


TAB = Tab(
    "video",
    "Video",
    [Panel(result, "stage"), Panel(controls, "controls"), Panel(camera, "controls")],
    {suffix: partial(_download, suffix) for suffix in DOWNLOADS},
)
