"""`facelab landmarks` on a video."""

from collections.abc import Iterator
from pathlib import Path

from facelab.cli.common import folder_formats, is_folder, protect, shown, tell
from facelab.io import tracks
from facelab.io.clips import Clip
from facelab.models.tracking import Tracker


def track(
    video: Path,
    tracker: Tracker,
    outputs: list[Path],
    formats: list[str] | None,
    as_json: bool,
    force: bool,
) -> None:
    names = [f"{video.stem}.{kind.lstrip('.')}" for kind in folder_formats(formats, outputs, "csv")]
    files = [f for o in outputs for f in ([o / name for name in names] if is_folder(o) else [o])]
    tracks.check_outputs(files)
    protect([video], files, force)
    clip = Clip(video)

    def printed() -> Iterator[tracks.Tracked]:
        for moment in shown(tracks.tracked(clip, tracker), "Tracking", clip.count):
            if as_json:
                print(tracks.as_json(moment), flush=True)
            elif not outputs:
                print(tracks.as_csv(moment, tracker.point_count), end="", flush=True)
            yield moment

    tracks.write(files, printed(), clip, tracker.point_count)
    tell(f"{video}: {tracker.summary()}")
