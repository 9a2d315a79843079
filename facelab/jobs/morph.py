"""A morph of some photos, or of each pair in a list."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from facelab.core import options
from facelab.core.errors import InputError
from facelab.core.notices import Notice
from facelab.io import video
from facelab.io.images import WRITABLE_SUFFIXES
from facelab.io.inputs import gather
from facelab.io.labels import names_photos
from facelab.io.pairs import read_pairs
from facelab.io.points import point_file_of
from facelab.jobs._job import Job, Output, Request
from facelab.jobs._pictures import OWN_POINTS, beside, write_picture, write_sequence
from facelab.ops import finding
from facelab.ops.filling import FILL
from facelab.ops.frames import Frames
from facelab.ops.morphing import export, sequence
from facelab.ops.morphing.sequence import COLOUR, SHAPE, SIZE, Morph
from facelab.ops.morphing.timeline import EASING, FRAMES, HOLD, REPEAT, timeline

FORMAT = options.Choice[str | None]("format", None, "By default it follows -o.", export.KINDS)
FACES = replace(finding.FACE, help="Which face, for each photo; 1 is the largest.", many=True)
POINTS = options.File[list[Path] | None]("points", None, "A point file, for each photo.", many=True)
SOUND = options.File[Path | None]("sound", None, "An audio or video file, whose sound an MP4 gets.")
MIRROR = options.Index("mirror", None, "A photo to mirror, from 1.", 0, 1_000_000, many=True)
LOOK = (
    SIZE,
    sequence.STYLE,
    sequence.ALIGN,
    sequence.HEAD,
    sequence.BACKGROUND,
    sequence.SHOW,
    sequence.MATCH_COLOUR,
    sequence.ZOOM,
    sequence.EYES,
    FILL,
    finding.MODEL,
)
TIMING = (FRAMES, HOLD, EASING, REPEAT)


def run(request: Request) -> None:
    """Morph each photo's face into the next, or each pair in a CSV list."""
    outputs = [output.path for output in request.outputs]
    # One at a time, because a photo may come twice.
    parts = [
        gather([path], request.scratch, outputs, len(request.given) > 1) for path in request.given
    ]
    photos = [photo for part in parts for photo in part.photos]
    point_files = {point_file_of(photo) for photo in photos}
    lists = [
        file
        for file in (file for part in parts for file in part.others)
        if file.suffix.lower() == ".csv" and file not in point_files
        if file in request.given or (request.scratch in file.parents and names_photos(file, photos))
    ]
    for part in parts:
        replace(part, photos=dict.fromkeys(photos, Path())).tell_unused(
            request.tell, [*lists, *(point_files if request[OWN_POINTS] else ())]
        )
    if len(lists) > 1:
        raise InputError(f"{lists[0].name} and {lists[1].name} could both list the pairs; keep one")
    if lists:
        return _pairs(request, lists[0], photos if photos or request.bounds else None)

    kind = _kind(request.output, request[FORMAT])
    if kind == "midway" and len(photos) > 2:
        raise InputError(f"a midway face mixes two photos, not {len(photos)}")
    request.within("photos in a morph", len(photos))
    name = kind if export.KINDS[kind] == ".png" else "morph"
    target = (
        request.output.path if kind == "frames" else request.output.file(name + export.KINDS[kind])
    )
    files = _point_files(request, photos) or []
    request.protect(
        [*photos, *files], filter(None, [target, _beside(request, kind, target, photos)])
    )
    if photos != request.given:  # A folder may hold more than its owner remembers.
        request.say("done", "", f"{len(photos)} photos: {', '.join(p.name for p in photos)}")
    return request.written(target, _make(request, photos, target, kind, show_progress=True))


def _pairs(request: Request, listing: Path, photos: list[Path] | None) -> None:
    if request[POINTS]:
        raise InputError("a list's photos have their own point files: use --own-points")
    if not request.output.is_folder:
        raise InputError(f"{request.output.path}: a list of pairs needs a folder")
    kind = request[FORMAT] or "mp4"
    timeline(2, **request.arguments(*TIMING))  # A bad option is then named once.
    video.check_fps(request[video.FPS], export.KINDS[kind])
    pairs = read_pairs(listing, photos)
    request.within("pairs", len(pairs))
    targets = {pair: request.output.path / f"{pair.name}{export.KINDS[kind]}" for pair in pairs}
    named = [photo for pair in pairs for photo in (pair.first, pair.second)]
    besides = (_beside(request, kind, targets[p], [p.first, p.second]) for p in pairs)
    request.protect(named, [*targets.values(), *filter(None, besides)])
    for photo in sorted({*(photos or ())} - {*named}):
        request.say("unused", photo, f"{photo}: no pair names it")
    made = request.each(lambda p: _make(request, p.photos(), targets[p], kind), targets, "Pairs")
    for pair, notes in made:
        request.written(targets[pair], notes)


def _make(
    request: Request, photos: list[Path], path: Path, kind: str, show_progress: bool = False
) -> list[Notice]:
    morph = Morph(
        photos,
        points=_point_files(request, photos),
        faces=request[FACES],
        mirror=request[MIRROR] or (),
        max_side=video.DEFAULT_MAX_SIDE,
        **request.arguments(*LOOK),
    )
    timing = request.arguments(*TIMING)
    if request[SOUND] and kind != "mp4":
        raise InputError(f"{path}: only an MP4 holds sound")

    def shown(frames: Frames) -> Iterable:
        request.within("frames in a morph", len(frames))
        request.within("pixels in a morph", len(frames) * morph.size[0] * morph.size[1])
        return request.progress(frames, "Morphing", len(frames)) if show_progress else frames

    if kind == "midway":
        mix = morph.mixed(request[SHAPE], request[COLOUR])
        write_picture(path, mix, _beside(request, kind, path, photos))
    elif kind == "frames":
        write_sequence(request, path, shown(morph.portraits(**timing)))
    else:
        export.save(
            morph,
            path,
            kind,
            fps=request[video.FPS],
            sound=request[SOUND],
            progress=shown,
            **timing,
        )
    return morph.notes


def _point_files(request: Request, photos: list[Path]) -> list[Path] | None:
    if request[OWN_POINTS]:
        return [Path(finding.own_point_file(photo)) for photo in photos]
    return request[POINTS]


def _beside(request: Request, kind: str, picture: Path, photos: list[Path]) -> Path | None:
    files = [f for f in map(point_file_of, photos) if f] if request[OWN_POINTS] else []
    return beside(picture, files[0].suffix, files) if kind == "midway" and files else None


def _kind(output: Output, kind: str | None) -> str:
    if output.is_folder:
        return kind or ("mp4" if output.kind == "usual" else "frames")
    suffix = output.path.suffix.lower()
    fitting = [name for name, own in export.KINDS.items() if own == suffix]
    fitting += ["midway", "strip", "mesh"] if suffix in WRITABLE_SUFFIXES else []
    if not fitting:
        raise InputError(
            f"{output.path}: it must end in .mp4, .gif, .webp, .png or .jpg, or be a folder"
        )
    if kind and kind not in fitting:
        raise InputError(f"{output.path}: this name doesn't suit --format {kind}")
    return kind or fitting[0]


JOB = Job(
    "morph",
    run,
    "set",
    [
        FRAMES,
        SIZE,
        FORMAT,
        *TIMING[1:],
        video.FPS,
        SHAPE,
        COLOUR,
        *LOOK[1:],
        MIRROR,
        SOUND,
        FACES,
        POINTS,
        OWN_POINTS,
    ],
    "An .mp4, .gif or .webp; a .png or .jpg for the midway face; or a folder, for numbered PNGs "
    "or for a list's results.",
)
