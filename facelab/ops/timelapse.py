"""A photo a day as one video."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from facelab.core import options
from facelab.core.arrays import Size
from facelab.core.errors import InputError
from facelab.core.notices import Notice, Progress, Tell, quietly, warn
from facelab.core.portrait import Picture
from facelab.io.files import PathLike
from facelab.io.images import date_taken
from facelab.io.video import DEFAULT_MAX_SIDE
from facelab.ops.filling import FILL, Colour
from facelab.ops.frames import Frames
from facelab.ops.members import Member, Photos, Points, lasting, members_of
from facelab.ops.morphing import timeline
from facelab.ops.morphing.sequence import EYES, SIZE, STYLE, ZOOM, Morph
from facelab.ops.morphing.timeline import HOLD, Moment
from facelab.viz.drawing import captioned

FRAMES = replace(timeline.FRAMES, default=6, help="Frames from one photo to the next; 2 only cuts.")
EVEN_EXPOSURE = options.Flag("even_exposure", True, "Give the face one brightness and colour.")
CAPTION = options.Flag("caption", False, "Show each photo's date.")


def timelapse(
    photos: Photos,
    frames: int = FRAMES.default,
    size: Size | None = SIZE.default,
    *,
    hold: int = HOLD.default,
    even_exposure: bool = EVEN_EXPOSURE.default,
    caption: bool = CAPTION.default,
    style: str = STYLE.default,
    zoom: float = ZOOM.default,
    eyes: tuple[float, float] | None = EYES.default,
    fill: Colour | None = FILL.default,
    points: Points = None,
    model: PathLike | None = None,
    tell: Tell = warn,
    progress: Progress = quietly,
) -> Frames:
    """Morph through photos in the order of their EXIF dates, with the eyes held still.

    A photo without a face is named and skipped. Those without a date come last, in their own order.

    Parameters
    ----------
    photos : folder, or list of folders and images
    frames : int
        From one photo to the next, with both. 2 only cuts.
    size : (width, height), optional
        By default the usual photo's, up to 1920 px.
    hold : int
        Frames to add at each photo.
    even_exposure : bool
        Give the face one brightness and colour throughout.
    caption : bool
        Show each photo's date.
    style, zoom, eyes, fill
        As in `Morph`.
    points, model, tell, progress
        As in `average`.

    Returns
    -------
    Frames

    Examples
    --------
    >>> facelab.write_video("days.mp4", facelab.timelapse(["a.jpg", "b.jpg"], frames=3))
    """
    timing = FRAMES.check(frames), hold, "linear", "once"
    found, keep = lasting(members_of(photos, points, model=model, tell=tell, progress=progress))
    members, dates = _by_date(found, tell)
    if len(members) < 2:
        raise InputError("a time-lapse needs at least two photos with a face, and there is one")
    morph = Morph(
        [member.source for member in members],
        size,
        [member.without_pixels() for member in members],
        "eyes",
        match_colour=even_exposure,
        max_side=DEFAULT_MAX_SIDE,
        style=style,
        zoom=zoom,
        eyes=eyes,
        fill=fill,
    )

    def play(moments: Sequence[Moment]) -> Iterator[Picture]:
        for (first, second, amount), frame in zip(moments, morph.play(moments), strict=True):
            if date := caption and dates[second if amount >= 0.5 else first]:
                frame = frame.changed(captioned(frame.image, f"{date:%Y-%m-%d}"))
            yield frame if members[0].was_portrait else frame.image

    return keep(Frames(play, timeline.timeline(len(members), *timing), []))


def _by_date(members: list[Member], tell: Tell) -> tuple[list[Member], list[datetime | None]]:
    dates = [
        date_taken(m.source) if isinstance(m.source, str | os.PathLike) else None for m in members
    ]
    for member, date in zip(members, dates, strict=True):
        if date is None and any(dates):
            tell(Notice("undated", member.name, f"{member.name} has no date, so it comes last"))
    order = sorted(range(len(members)), key=lambda n: dates[n] or datetime.max)
    return [members[n] for n in order], [dates[n] for n in order]
