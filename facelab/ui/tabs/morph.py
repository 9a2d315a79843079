"""The Morph tab."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facelab.core import options
from facelab.core.errors import FacelabError, InputError, NoFaceError
from facelab.core.geometry import scaled_size
from facelab.core.notices import Notice
from facelab.io import archives, video
from facelab.io.images import read_image
from facelab.io.points import SUFFIXES
from facelab.jobs.morph import LOOK, MIRROR, SOUND, TIMING
from facelab.ops.finding import MODEL
from facelab.ops.frames import Frames
from facelab.ops.morphing import export
from facelab.ops.morphing.sequence import COLOUR, HEAD, SHAPE, SIZE, Morph
from facelab.ops.morphing.sources import KEPT_DECODED
from facelab.ui import hosted
from facelab.ui.bounds import HOSTED
from facelab.ui.views import blocks
from facelab.ui.views.controls import control
from facelab.ui.views.scene import Block, Panel, Scene, Tab, menu
from facelab.ui.workspace import point_files, points
from facelab.ui.workspace.points import PAIRS_ONLY, Scheme
from facelab.ui.workspace.results import Made
from facelab.ui.workspace.tasks import Task
from facelab.ui.workspace.tray import Photo

PREVIEW_SIDE = 600
GIF_SIDE = 480  # A GIF hardly compresses a photo.
# The photos' longer side in a short morph, and in a long one, whose photos must all fit in memory.
PREVIEW_SOURCE_SIDES, FULL_SOURCE_SIDES = (2560, 1280), (None, 4096)
NO_SOUND = "none"
EXPORTS = {
    "mp4": "Video (MP4)",
    "gif": "GIF",
    "webp": "Animated WebP",
    "frames": "Numbered PNGs (zip)",
    "midway": "Midway face (PNG)",
    "strip": "Contact strip (PNG)",
    "mesh": "Meshes (PNG)",
} | {suffix: f"Points as {suffix} (zip)" for suffix in SUFFIXES}
EXPORT = menu("export", list(EXPORTS), f"Unless you give a size, a GIF stops at {GIF_SIDE} px.")
VIEW = menu("view", ["Midway face", "First mesh", "Second mesh"])
BY_PAIRS = options.Flag("pairs_only", False, "For a picture without a face among faces.")


@dataclass(frozen=True)
class Cast:
    """The ticked photos that take part, and the scheme of their points."""

    photos: list[Photo]
    scheme: Scheme
    remarks: list[str]

    @property
    def key(self) -> tuple[Any, ...]:
        return self.scheme, *(photo.key for photo in self.photos)


def controls(scene: Scene) -> list[Block | None]:
    several = len(scene.tray.selected) > 2
    look = [*(control(scene, option) for option in LOOK), control(scene, _mirror(scene))]
    timing = [*(control(scene, option) for option in TIMING), control(scene, video.FPS, "Rate")]
    return [
        control(scene, SHAPE),
        control(scene, COLOUR),
        control(scene, _transition(scene)) if several else None,
        control(scene, VIEW),
        blocks.fold("Look", [*look, control(scene, BY_PAIRS, "Follow only my pairs")]),
        blocks.fold("Timing", [*timing, control(scene, _sound(scene))]),
        control(scene, EXPORT, "Save as", EXPORTS),
        blocks.buttons(blocks.action("Download", "download", primary=True)),
    ]


def result(scene: Scene) -> list[Block | None]:
    cast = _cast(scene)
    if cast.scheme == PAIRS_ONLY and not any(points.stored(p, PAIRS_ONLY) for p in cast.photos):
        advice = " ".join([*cast.remarks, "Add pairs of points in the editor."])
        add = blocks.setter("Add pairs of points", blocks.editing(cast.photos[0]), primary=True)
        return [blocks.status(advice, problem=True), blocks.buttons(add)]
    morph, first = _preview(scene, cast), _first(scene, cast)
    view = list(VIEW.choices).index(scene[VIEW])
    picture = morph.mesh(first + view - 1) if view else morph.midway(*_amounts(scene, cast))
    notices = [n for photo in cast.photos for n in points.notices(photo, cast.scheme)] + morph.notes
    remarks, pair = [*cast.remarks, *notices], cast.photos[first : first + 2]
    turned = [photo for photo in cast.photos if _names(notices, "turned", photo)]
    poor = [photo for photo in cast.photos if _names(notices, "poor_fit", photo)]
    return [
        blocks.picture(picture),
        blocks.status(
            " ".join([f"From {pair[0].name} to {pair[1].name}.", *remarks]), bool(remarks)
        ),
        blocks.buttons(
            blocks.correct_button((poor or pair)[0], urgent=bool(poor)),
            blocks.action("Add to the tray", "keep"),
            *(_mirror_button(scene, photo) for photo in turned[:1]),
        ),
    ]


def playing(scene: Scene) -> list[Block]:
    cast, timing, fps = _cast(scene), scene.arguments(*TIMING), scene[video.FPS]
    try:
        # A morph keeps one transition ready, and the sliders need theirs.
        morph = _preview(scene, cast, "morph" if len(cast.photos) == 2 else "playing morph")
    except FacelabError:
        return []  # The midway face names it.
    _check_length(frames := morph.frames(**timing), morph)

    sound = _sound_file(scene)

    def write(task: Task) -> Path:
        opaque = map(read_image, task.progress(frames, "Morphing", len(frames)))
        video.write_video(path := task.folder / "preview.mp4", opaque, fps, sound)
        return path

    key = cast.key, repr((_look(scene, cast), timing)), fps, sound
    caption = f"{len(frames)} frames, {len(frames) / fps:.1f} seconds"
    return [blocks.video(scene, scene.later("morph video", key, write, "morph video"), caption)]


def _names(notices: Iterable[Notice], kind: str, photo: Photo) -> bool:
    return any(notice.kind == kind and notice.source == photo.name for notice in notices)


def _cast(scene: Scene) -> Cast:
    if len(ticked := scene.tray.selected) < 2:
        raise InputError("tick at least two photos in the tray")
    hosted.check_within("photos in a morph", len(ticked))
    if scene[BY_PAIRS]:
        return Cast(ticked, PAIRS_ONLY, [])
    scheme, usable, faceless = Scheme.for_photos(ticked, scene[MODEL], scene[HEAD]), [], []
    for photo in ticked:
        try:
            points.marks_of(photo, scheme)
            usable.append(photo)
        except NoFaceError:
            faceless.append(photo.name)
    cause = f"No face found in {', '.join(faceless)}"
    if len(usable) < 2:
        return Cast(ticked, PAIRS_ONLY, [f"{cause}, so the morph follows only your pairs."])
    advice = f"{cause}, so it is left out. To morph it too, tick “Follow only my pairs” under Look."
    return Cast(usable, scheme, [advice] if faceless else [])


def _mirror(scene: Scene) -> options.Choice[list[str] | None]:
    places = [photo.place for photo in scene.tray.selected[: HOSTED["photos in a morph"]]]
    return options.Choice(
        MIRROR.name, None, "For heads that are turned opposite ways.", places, many=True
    )


def _mirror_button(scene: Scene, photo: Photo) -> Block:
    mirrored = {*(scene[_mirror(scene)] or ())} ^ {photo.place}
    return blocks.setter(
        f"Mirror {photo.name}", {scene.setting(MIRROR.name): sorted(mirrored)}, True
    )


def _sound(scene: Scene) -> options.Choice[str]:
    names = [*scene.tray.attached("sound"), *scene.tray.attached("video")]
    return menu(SOUND.name, [NO_SOUND, *names], "A file in the tray, whose sound the MP4 gets.")


def _sound_file(scene: Scene) -> Path | None:
    wanted = scene[_sound(scene)]
    return next((own.file for own in scene.tray.attachments if own.name == wanted), None)


def _look(scene: Scene, cast: Cast) -> dict[str, Any]:
    mirrored = scene[_mirror(scene)] or ()
    numbers = [n for n, photo in enumerate(cast.photos) if photo.place in mirrored]
    return scene.arguments(*LOOK) | {MIRROR.name: numbers}


def _transition(scene: Scene) -> options.Whole[int]:
    return options.Whole(
        "transition", 1, "Which two photos to mix.", 1, len(scene.tray.selected) - 1
    )


def _first(scene: Scene, cast: Cast) -> int:
    return min(scene.clamped(_transition(scene)), len(cast.photos) - 1) - 1


def _amounts(scene: Scene, cast: Cast) -> tuple[float, float, int]:
    return scene[SHAPE], scene[COLOUR], _first(scene, cast)


def _morph(cast: Cast, look: dict[str, Any], sides: Sequence[int | None], max_side: int) -> Morph:
    source_side = sides[len(cast.photos) > KEPT_DECODED]
    marks = points.matched(cast.photos, cast.scheme)
    portraits = [points.portrait(*own, source_side) for own in zip(cast.photos, marks, strict=True)]
    return Morph(portraits, max_side=max_side, **look)


def _preview(scene: Scene, cast: Cast, purpose: str = "morph") -> Morph:
    look = _look(scene, cast)
    if size := look[SIZE.name]:
        look[SIZE.name] = scaled_size(size, min(1, PREVIEW_SIDE / max(size)))

    def prepare(_: Task) -> Morph:
        morph = _morph(cast, look, PREVIEW_SOURCE_SIDES, PREVIEW_SIDE)
        morph.midway()  # Here, or the picture and the video would both prepare this transition.
        return morph

    return scene.later(purpose, (cast.key, repr(look)), prepare)


def _full_size(scene: Scene, cast: Cast, max_side: int = video.DEFAULT_MAX_SIDE) -> Morph:
    return _morph(cast, _look(scene, cast), FULL_SOURCE_SIDES, max_side)


def _check_length(frames: Frames, morph: Morph) -> None:
    hosted.check_within("frames in a morph", len(frames))
    hosted.check_within("pixels in a morph", len(frames) * morph.size[0] * morph.size[1])


def _download(scene: Scene) -> Path:
    cast, kind, contents = _cast(scene), scene[EXPORT], scene.file("contents")
    if kind in SUFFIXES:
        point_files.write(contents, cast.photos, points.matched(cast.photos, cast.scheme), kind)
        return archives.pack(contents, scene.file("points.zip"))
    morph = _full_size(scene, cast, GIF_SIDE if kind == "gif" else video.DEFAULT_MAX_SIDE)

    def shown(frames: Frames) -> Iterable[Any]:
        _check_length(frames, morph)
        return scene.running.progress(frames, "Morphing", len(frames))

    suffix, timing = export.KINDS[kind], scene.arguments(*TIMING, video.FPS)
    path = scene.file(f"{kind if suffix == '.png' else 'morph'}{suffix}") if suffix else contents
    timing[SOUND.name] = _sound_file(scene) if kind == "mp4" else None
    export.save(morph, path, kind, amounts=_amounts(scene, cast), progress=shown, **timing)
    return path if suffix else archives.pack(contents, scene.file("frames.zip"))


def _keep(scene: Scene) -> list[Made]:
    cast = _cast(scene)
    first = (amounts := _amounts(scene, cast))[2]
    name = "-".join(photo.stem[:40] for photo in cast.photos[first : first + 2])
    return [Made.written(scene.file(f"{name}.png"), _full_size(scene, cast).mixed(*amounts))]


def _linked(scene: Scene) -> list[Photo]:
    return _cast(scene).photos if len(scene.tray.selected) > 1 else []


def _scheme(scene: Scene, photo: Photo) -> Scheme:
    if any(own.id == photo.id for own in _linked(scene)):
        return _cast(scene).scheme
    return Scheme.for_photos([photo], scene[MODEL], scene[HEAD])


TAB = Tab(
    "morph",
    "Morph",
    [Panel(result, "stage"), Panel(playing, "stage"), Panel(controls, "controls")],
    {"download": _download, "keep": _keep},
    _scheme,
    _linked,
)
