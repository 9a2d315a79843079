"""The commands that work on each photo alone."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import facelab
from facelab.cli import videos
from facelab.cli.common import (
    Batch,
    FaceNumber,
    Force,
    Photos,
    folder_formats,
    from_zero,
    is_folder,
    protect,
    shown,
    tell,
)
from facelab.core import options
from facelab.core.arrays import Floats, Image, size_of
from facelab.core.errors import FacelabError, InputError
from facelab.core.face import Face, count_in_words, fit_warning
from facelab.io import batches, results
from facelab.io.clips import is_video
from facelab.io.images import check_writable
from facelab.io.points import ONE_FACE_SUFFIXES, point_file_of
from facelab.models import detection
from facelab.models.keypoints import DEFAULT_MODEL, MODELS
from facelab.models.tracking import VIDEO_MODEL, Tracker
from facelab.ops import alignment
from facelab.ops.subjects import Subject, find_subject

app = typer.Typer()

AsJson = Annotated[bool, typer.Option("--json", help="Print a line of JSON for each photo.")]
Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        help="A folder, for a file a photo; a .json, .csv or .xml for all; or for one photo, an "
        "overlay (.png, .jpg) or the largest face's .pts, .asf or .tem. For a video, .mp4, .json "
        "or .csv. Can be repeated.",
    ),
]
Formats = Annotated[
    list[str] | None,
    typer.Option(
        "--format", help="What to write into a folder, such as pts or png. Can be repeated."
    ),
]
PointModel = Annotated[str, typer.Option(help=f"{', '.join(MODELS)}, or your own .onnx file.")]
Turned = Annotated[
    bool | None,
    typer.Option(
        "--turned/--upright",
        help="Always, or never, look for faces that lie sideways or upside down. "
        "By default that happens where no upright face is found.",
    ),
]
MaxFaces = Annotated[int | None, typer.Option(help="Keep this many of the largest.")]


@app.command()
def detect(
    photos: Photos,
    as_json: AsJson = False,
    output: Outputs = None,
    formats: Formats = None,
    model: Annotated[str, typer.Option(help=f"{', '.join(detection.MODELS)}.")] = "cnn",
    threshold: Annotated[float | None, typer.Option(help="Least score, from 0 to 1.")] = None,
    min_face: Annotated[float | None, typer.Option(help="Smallest face's height in px.")] = None,
    turned: Turned = None,
    force: Force = False,
) -> None:
    """Find the faces in photos."""
    for name in [*map(str, output or []), *(f".{kind}" for kind in formats or [])]:
        if name.lower().endswith(ONE_FACE_SUFFIXES):
            raise InputError(f"{name}: boxes have no points to write; use facelab landmarks")
    report = Report(photos, output or [], formats, "json", force)
    report.run(lambda image: facelab.detect(image, model, threshold, min_face, turned), as_json)


@app.command()
def landmarks(
    photos: Photos,
    as_json: AsJson = False,
    output: Outputs = None,
    formats: Formats = None,
    model: Annotated[
        str | None,
        typer.Option(
            help=f"{', '.join(MODELS)}, or your own .onnx file. "
            f"By default {DEFAULT_MODEL} for photos, and {VIDEO_MODEL} for a video."
        ),
    ] = None,
    max_faces: MaxFaces = None,
    turned: Turned = None,
    smooth: Annotated[bool, typer.Option(help="Steady a video's points.")] = True,
    head: Annotated[bool, typer.Option("--head", help="Add the head outline's 32 points.")] = False,
    force: Force = False,
) -> None:
    """Place 68 points on each face of some photos, or track them through a video."""
    if clips := [path for path in photos if is_video(path) and not path.is_dir()]:
        if len(photos) > 1:
            raise InputError(f"{clips[0]}: give a video alone, without other files")
        if head or turned is not None:
            raise InputError(f"{clips[0]}: --head, --turned and --upright are for photos")
        tracker = Tracker(model or VIDEO_MODEL, max_faces, smooth)
        videos.track(clips[0], tracker, output or [], formats, as_json, force)
        return
    name, report = model or DEFAULT_MODEL, Report(photos, output or [], formats, "pts", force)
    report.run(lambda image: facelab.landmarks(image, name, None, max_faces, head, turned), as_json)


@app.command()
def nose(
    photos: Photos,
    as_json: AsJson = False,
    output: Outputs = None,
    formats: Formats = None,
    model: Annotated[
        str, typer.Option(help="classic for the small network, or a landmark model.")
    ] = DEFAULT_MODEL,
    max_faces: MaxFaces = None,
    turned: Turned = None,
    force: Force = False,
) -> None:
    """Mark each face's nose tip."""
    report = Report(photos, output or [], formats, "json", force)
    report.run(lambda image: facelab.nose(image, model, None, max_faces, turned), as_json)


@app.command()
def align(
    photos: Photos,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A folder, or for one photo a picture's name.")
    ],
    size: Annotated[str, typer.Option(metavar="WIDTHxHEIGHT", help="The canvas.")] = "512x512",
    by: Annotated[str, typer.Option(help="eyes or procrustes.")] = "eyes",
    kind: Annotated[
        str, typer.Option("--format", help="The pictures' format in a folder.")
    ] = "png",
    own_points: Annotated[
        bool, typer.Option("--own-points", help="Use the point file beside each photo.")
    ] = False,
    face: FaceNumber = None,
    force: Force = False,
) -> None:
    """Give each photo's face one place, size and tilt."""
    canvas, found = options.parse_size(size), batches.find_photos(photos, [output])
    options.choice("--by", by, dict.fromkeys(alignment.METHODS))
    targets = dict.fromkeys(found, output)
    if is_folder(output):
        stems = batches.output_stems(found)
        targets = {photo: output / f"{stem}.{kind.lstrip('.')}" for photo, stem in stems.items()}
    elif len(found) > 1:
        raise InputError(f"{output}: several photos need a folder")
    check_writable(next(iter(targets.values())))
    protect(found, targets.values(), force)

    def subject_of(photo: Path) -> tuple[Image, Subject]:
        file = point_file_of(photo) if own_points else None
        if own_points and file is None:
            raise InputError(f"{photo}: its point file is missing")
        return find_subject(photo, points=file, face=from_zero(face), head=False)

    reference: Floats | None = None
    if own_points and by == "procrustes":
        read = batches.attempts(lambda photo: subject_of(photo)[1].points, found)
        if shapes := [points for _, points in read if not isinstance(points, FacelabError)]:
            usual = np.bincount([len(shape) for shape in shapes]).argmax()
            reference = alignment.procrustes([s for s in shapes if len(s) == usual], canvas)[0]

    def job(photo: Path) -> str:
        image, subject = subject_of(photo)
        facelab.write_image(
            targets[photo], alignment.aligned(image, subject, canvas, by, reference)
        )
        return subject.note

    batch = Batch()
    for photo, note in batch.run(job, found, "Aligning"):
        tell(f"{targets[photo]}: written. {note}".strip())
    batch.finish()


@app.command()
def predict(
    image_list: Annotated[Path, typer.Argument(metavar="LIST.xml", help="A dlib image list.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .csv file to write.")],
    model: PointModel = DEFAULT_MODEL,
    force: Force = False,
) -> None:
    """Place points in the boxes of a dlib list, and write the competition CSV Id,Predicted."""
    protect([image_list], [output], force)
    facelab.predict_list(image_list, output, model, progress=lambda i: shown(i, "Placing", len(i)))
    tell(f"{output}: written")


class Report:
    """Where each photo's faces go."""

    def __init__(
        self,
        photos: list[Path],
        outputs: list[Path],
        formats: list[str] | None,
        usual: str,
        force: bool,
    ) -> None:
        formats = folder_formats(formats, outputs, usual)
        self.photos = batches.find_photos(photos, outputs)
        stems, several = batches.output_stems(self.photos), len(self.photos) > 1
        self.own_files: dict[Path, list[Path]] = {photo: [] for photo in self.photos}
        self.lists, self.prints = [], not outputs
        for output in outputs:
            if is_folder(output):
                for photo, files in self.own_files.items():
                    files += [output / f"{stems[photo]}.{kind.lstrip('.')}" for kind in formats]
            elif not several:
                self.own_files[next(iter(self.photos))].append(output)
            elif results.check_suffix(output) in results.LIST_SUFFIXES:
                self.lists.append(output)
            else:
                raise InputError(f"{output}: several photos need a folder, .json, .csv or .xml")
        files = [*self.lists, *(file for own in self.own_files.values() for file in own)]
        for file in files:
            results.check_suffix(file)
        protect(self.photos, files, force)

    def run(self, find: Callable[[Image], list[Face]], as_json: bool) -> None:
        if len(self.photos) > 1:  # A bad option is then named once, and not for every photo.
            find(np.zeros((1, 1, 3), np.uint8))

        def job(photo: Path) -> results.Result:
            if is_video(photo):
                raise InputError(f"{photo}: a video; facelab landmarks tracks its faces")
            image = facelab.read_image(photo)
            result = results.Result(str(photo), size_of(image), find(image))
            for path in self.own_files[photo]:
                results.write_result(path, result, image)
            return result

        batch, kept, header = Batch(), [], True
        for photo, result in batch.run(job, self.photos, "Working"):
            found = f"{photo}: {count_in_words(result.faces)} found"
            tell(". ".join(filter(None, [found, fit_warning(result.faces)])))
            kept += [result] if self.lists else []
            if as_json:
                print(results.as_json(result), flush=True)
            elif result.faces and self.prints:
                print(results.as_csv([result], header), end="", flush=True)
                header = False
        for path in self.lists if kept else []:
            results.write_results(path, kept)
        batch.finish()
