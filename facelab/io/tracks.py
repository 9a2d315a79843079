"""A video's faces as files, written while the video is read."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from facelab.core.arrays import Image, size_of
from facelab.core.errors import InputError
from facelab.core.face import Face
from facelab.io import results
from facelab.io.clips import Clip
from facelab.io.files import replacing
from facelab.io.mp4 import write_mp4
from facelab.io.points.tables import FORMAT_VERSION
from facelab.viz.drawing import draw_faces

SUFFIXES = (".mp4", ".json", ".csv", ".png")  # The last is a chart over time.


@dataclass(frozen=True)
class Tracked:
    frame: int  # From 0.
    seconds: float
    image: Image
    faces: list[Face]


def tracked(clip: Clip, tracker: Callable[[Image], list[Face]]) -> Iterator[Tracked]:
    for frame, (seconds, image) in enumerate(clip):
        yield Tracked(frame, seconds, image, tracker(image))


def as_json(moment: Tracked) -> str:
    """One line of JSON."""
    width, height = size_of(moment.image)
    return json.dumps(
        {"format_version": FORMAT_VERSION, "frame": moment.frame}
        | {"seconds": round(moment.seconds, 4), "width": width, "height": height}
        | {"faces": [face.to_dict() for face in moment.faces]}
    )


def as_csv(moment: Tracked, point_count: int) -> str:
    """A row a face, after the heading in the first frame."""
    rows = [] if moment.frame else [["frame", "seconds", *results.face_columns(point_count)]]
    start = [str(moment.frame), f"{moment.seconds:.4f}"]
    rows += [[*start, *results.face_cells(face, face.number or 0)] for face in moment.faces]
    return "".join(",".join(row) + "\n" for row in rows)


def check_outputs(paths: Sequence[Path]) -> None:
    for path in paths:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path}: a video's results must end in {', '.join(SUFFIXES)}")
    if sum(path.suffix.lower() == ".mp4" for path in paths) > 1:
        raise InputError("give one name for the annotated video")


def write(paths: Sequence[Path], moments: Iterable[Tracked], clip: Clip, point_count: int) -> None:
    """Write the annotated `.mp4`, the `.json` and the `.csv`: all of them whole, or none."""
    check_outputs(paths)
    videos = [path for path in paths if path.suffix.lower() == ".mp4"]
    with ExitStack() as stack:
        tables = [
            stack.enter_context(stack.enter_context(replacing(path)).open("w", encoding="utf-8"))
            for path in paths
            if path not in videos
        ]
        arrays = [table for table in tables if table.name.lower().endswith(".json")]

        def noted() -> Iterator[Tracked]:
            for moment in moments:
                for table in tables:
                    if table in arrays:
                        table.write(f"{',' if moment.frame else '['}\n  {as_json(moment)}")
                    else:
                        table.write(as_csv(moment, point_count))
                yield moment
            for table in tables:  # Now, so that a full disk shows before any file takes its place.
                table.write("\n]\n" if table in arrays else "")
                table.close()

        if videos:
            drawn = ((m.seconds, draw_faces(m.image, m.faces)) for m in noted())
            sound = clip.path if clip.has_sound else None
            write_mp4(videos[0], drawn, clip.fps, sound, variable_rate=True)
        else:
            for _ in noted():
                pass
