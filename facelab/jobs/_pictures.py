"""Running a job that makes pictures: reading portraits, and writing them with their points."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from facelab.core import options
from facelab.core.errors import InputError
from facelab.core.notices import Notice
from facelab.core.portrait import Picture, Portrait
from facelab.io import points
from facelab.io.images import WRITABLE_SUFFIXES, check_writable, write_image
from facelab.io.inputs import Inputs
from facelab.io.portraits import point_path
from facelab.io.video import frames_in, write_frames
from facelab.jobs._job import Request
from facelab.ops.finding import FACE, MODEL, find_portrait, own_point_file
from facelab.ops.frames import Frames

OWN_POINTS = options.Flag(
    "own_points", False, "Use the point file beside each photo, and write one beside each picture."
)
POINTS = options.File[Path | None]("points", None, "The photo's point file.")
FORMAT = options.Choice(
    "format", "png", "The pictures' format in a folder.", [s[1:] for s in WRITABLE_SUFFIXES]
)
PHOTO_OPTIONS = (FACE, MODEL, POINTS, OWN_POINTS, FORMAT)
PICTURES = "A folder, or for one photo a picture's name."
PICTURE = "The picture to write."

Find = Callable[..., Portrait]  # As `find_portrait`, without `head`.


def each_picture(
    request: Request,
    make: Callable[[Portrait], Portrait | Frames],
    find: Find = find_portrait,
    inputs: Inputs | None = None,
    sequences: bool = False,
) -> None:
    """Make a picture of each photo. With `sequences`, each gets a folder of numbered pictures."""
    inputs, output = inputs or request.inputs(), request.output
    stems = inputs.stems()
    if len(stems) > 1 and (request[POINTS] or not output.is_folder):
        cause = "need --own-points" if output.is_folder else "need a folder"
        raise InputError(
            f"{request[POINTS] if output.is_folder else output.path}: several photos {cause}"
        )
    if sequences:
        targets = {p: output.path / (stem if len(stems) > 1 else "") for p, stem in stems.items()}
    else:
        targets = {p: output.file(f"{stem}.{request[FORMAT]}") for p, stem in stems.items()}
        check_writable(next(iter(targets.values())))
    files = {photo: points.point_file_of(photo) if request[OWN_POINTS] else None for photo in stems}
    besides = (
        {}
        if sequences
        else {p: beside(targets[p], f.suffix, files.values()) for p, f in files.items() if f}
    )
    request.protect([*stems, *files.values()], [*targets.values(), *besides.values()])
    inputs.tell_unused(request.tell, files.values())

    def work(photo: Path) -> tuple[Notice, ...]:
        portrait = portrait_of(request, photo, find)
        if isinstance(made := make(portrait), Frames):
            write_sequence(request, targets[photo], made)
        else:
            write_picture(targets[photo], made, besides.get(photo))
        return portrait.notices

    for photo, notices in request.each(work, stems, "Working"):
        request.written(targets[photo], notices)


def one_picture(
    request: Request, name: str, make: Callable[[], Picture], inputs: Iterable[Path] = ()
) -> None:
    """Make one picture. `inputs` are the photos that it is made from."""
    target, photos = request.output.file(f"{name}.{request[FORMAT]}"), list(inputs)
    check_writable(target)
    files = [f for f in map(points.point_file_of, photos) if f] if request[OWN_POINTS] else []
    point_file = beside(target, files[0].suffix, files) if files else None
    request.protect([*photos, *files], filter(None, [target, point_file]))
    made = make()
    write_picture(target, made, point_file if isinstance(made, Portrait) else None)
    request.written(target, getattr(made, "notices", ()))


def portrait_of(request: Request, photo: Path, find: Find = find_portrait) -> Portrait:
    file = request[POINTS] or (own_point_file(photo) if request[OWN_POINTS] else None)
    return find(photo, file, request[FACE], request[MODEL])


def any_picture(photo: Path, file: Path | None, *_: object) -> Portrait:
    """For a job that needs no face. Without a point file, one point stands in."""
    return find_portrait(photo, file or [(0, 0)])


def beside(picture: Path, suffix: str, inputs: Iterable[Path | None]) -> Path:
    """A picture's point file. Where a.png comes from a.jpg and a.tem, that is a.png.tem."""
    usual = point_path(picture, suffix)
    is_input = usual.exists() and any(file and usual.samefile(file) for file in inputs)
    return picture.with_name(picture.name + usual.suffix) if is_input else usual


def write_picture(path: Path, picture: Picture, point_file: Path | None) -> None:
    write_image(path, picture)
    if point_file:
        points.write_points(point_file, picture, image=path.name)


def write_sequence(request: Request, folder: Path, frames: Iterable[Picture]) -> None:
    """Numbered PNGs, and with --own-points a point file beside each."""
    shapes: list[tuple[Portrait, tuple[int, int]]] = []

    def noted() -> Iterator[Picture]:
        for frame in frames:
            if request[OWN_POINTS] and isinstance(frame, Portrait):
                shapes.append((frame.without_pixels(), frame.size))
            yield frame

    earlier = frames_in(folder)
    write_frames(folder, noted())
    for old in filter(None, map(points.point_file_of, earlier)) if shapes else ():
        old.unlink()
    for number, (shape, size) in enumerate(shapes, 1):
        name = f"frame_{number:04}.png"
        points.write_points(point_path(folder / name, shape.point_format), shape, size, name)
