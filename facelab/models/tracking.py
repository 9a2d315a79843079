"""Following faces through a video."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from facelab.core import options
from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import areas, around, bounding, centres, iou, sides
from facelab.core.errors import InputError
from facelab.core.face import POOR_FIT, Face, count_in_words, largest_first
from facelab.core.geometry import spread
from facelab.io.clips import Clip
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image
from facelab.models import appearance
from facelab.models.detection import detect
from facelab.models.detection.cnn import RELIABLE_HEIGHT
from facelab.models.keypoints import MAX_FACES, model_path, with_fit
from facelab.models.keypoints.model import Fit, load
from facelab.models.smoothing import Smoother

VIDEO_MODEL = "fast"
SMOOTH = options.Flag("smooth", True, "Steady a video's points.")
DETECT_EVERY = 10  # frames
SEARCHED_SIDE = 960  # A larger frame is searched as if it had this longer side.
MOST_MISSES = 3  # Searches in a row that may miss a face whose points still hold.
# A face that is gone keeps its number for so many frames: by its place, and by its colours.
PLACE_KEPT, REMEMBERED = 60, 600
RETURN_REACH = 2  # Boxes grow by this for that match, since a face comes back a little to the side.
ALIKE = 0.8  # The likeness of colours at which a face is taken for one that is gone.
SURE_SCORE = 0.7  # A new track needs points that fit, or a detection this sure.
CLEAR_FIT = 0.7  # The confidence at which nothing seems to cover a face.
SAME_FACE, SAME_POINTS = 0.3, 0.65  # The IoU of boxes, and of the bounds of points.


@dataclass
class Track:
    detected: Face  # With its points at that time, which carry the box along.
    fit: Fit
    number: int
    smoother: Smoother | None = None
    misses: int = 0
    seen_at: int = 0
    last_good: Fit | None = None
    colours: Floats | None = None  # As of the last search in which it fitted well, and alone.

    def likeness(self, seen: Floats) -> float:
        return 0.0 if self.colours is None else appearance.likeness(self.colours, seen)

    def box(self, points: Floats) -> Floats:
        box, then = np.array(self.detected.box), np.asarray(self.detected.points)
        scale = max(spread(points), 1e-3) / max(spread(then), 1e-3)
        centre = points.mean(axis=0) + scale * (centres(box) - then.mean(axis=0))
        return around(centre, scale * sides(box))


class Tracker:
    """Follows faces through a camera's frames. Call it with each frame in turn, for its faces.

    Parameters
    ----------
    model, max_faces, smooth
        As in `track`.

    Examples
    --------
    >>> tracker = facelab.Tracker()
    >>> [face.number for face in tracker("a.jpg")]
    [1]
    """

    def __init__(
        self,
        model: PathLike = VIDEO_MODEL,
        max_faces: int | None = None,
        smooth: bool = SMOOTH.default,
    ) -> None:
        self._model = load(model_path(model))
        if self._model.framing.refit == "none":
            raise InputError(f"{model}: this model needs a box in every frame, so it can't track")
        self.template = self._model.template
        self._max_faces, self._smooth = MAX_FACES.check(max_faces), smooth
        self._tracks: list[Track] = []
        self._gone: list[Track] = []
        self._frame, self._numbered = -1, 0

    def __call__(self, frame: ImageLike) -> list[Face]:
        image = read_image(frame)
        self._frame += 1
        followed = self._model.follow(image, [track.fit for track in self._tracks])
        for track, fit in zip(list(self._tracks), followed, strict=True):
            if fit.lost or not _shows(fit.points, image):
                self._drop(track)
            else:
                track.fit = fit
        self._drop_doubles(image)
        lost_one = len(self._tracks) < len(followed)
        if self._frame % DETECT_EVERY == 0 or lost_one or not self._tracks:
            self._search(image)
            self._note_colours(image)
        return largest_first([self._report(track, image) for track in self._tracks])

    def summary(self) -> str:
        frames = self._frame + 1
        return f"{count_in_words(range(self._numbered))} in {frames:,} frame{'s' * (frames != 1)}"

    def _search(self, image: Image) -> None:
        # Turning the frame takes three more searches, so that happens only now and then.
        turned = None if self._frame % DETECT_EVERY == 0 and not self._tracks else False
        shrink = max(size_of(image)) / SEARCHED_SIDE
        faces = detect(
            image, min_face=RELIABLE_HEIGHT * shrink if shrink > 1 else None, turned=turned
        )
        overlaps = _overlaps(self._tracks, faces)
        matches = _best_pairs(overlaps * (overlaps >= SAME_FACE))
        for place, track in enumerate(list(self._tracks)):
            if place in matches:
                track.misses, face = 0, faces[matches[place]]
                track.detected = replace(track.detected, score=face.score)
            elif (track.fit.confidence or 0) < POOR_FIT:  # A good fit is a face, whatever its turn.
                track.misses += 1
                if track.misses >= MOST_MISSES:
                    self._drop(track)
        new = [face for place, face in enumerate(faces) if place not in matches.values()]
        if len(self._tracks) != self._max_faces:
            self._start(image, new)

    def _start(self, image: Image, faces: list[Face]) -> None:
        self._gone = [t for t in self._gone if self._frame - t.seen_at <= REMEMBERED]
        numbers = self._returning(image, faces)
        boxes, turns = np.array([face.box for face in faces]), [face.turn for face in faces]
        fits = self._model.place(image, boxes, turns)
        for _ in range(2):  # Framed as in later frames, or the points would creep there.
            fits = self._model.follow(image, fits)
        for place, fit in enumerate(fits):
            taken = iou(bounding(fit.points)[None], _bounds(self._tracks)) > SAME_POINTS
            face = with_fit(faces[place], fit, self.template)
            doubtful = fit.lost or (face.fits_poorly and face.score < SURE_SCORE)
            if doubtful or taken.any() or len(self._tracks) == self._max_faces:
                continue
            if place not in numbers:
                numbers[place] = self._numbered = self._numbered + 1
            self._gone = [track for track in self._gone if track.number != numbers[place]]
            self._tracks.append(Track(face, fit, numbers[place]))

    def _returning(self, image: Image, faces: list[Face]) -> dict[int, int]:
        """The number of each face that has a gone one's colours, or that is where it just was."""
        if not (self._gone and faces):
            return {}
        seen = [appearance.colours(image, np.array(face.box)) for face in faces]
        likeness = np.array([[track.likeness(own) for own in seen] for track in self._gone])
        recent = np.array([self._frame - track.seen_at <= PLACE_KEPT for track in self._gone])
        near = _overlaps(self._gone, faces, RETURN_REACH) * recent[:, None]
        possible = (likeness >= ALIKE) | (near >= SAME_FACE)
        pairs = _best_pairs((likeness + near / 4) * possible)
        return {face: self._gone[track].number for track, face in pairs.items()}

    def _note_colours(self, image: Image) -> None:
        boxes = np.reshape([track.box(track.fit.points) for track in self._tracks], (-1, 4))
        for track, box, overlaps in zip(self._tracks, boxes, iou(boxes, boxes), strict=True):
            is_clear = (overlaps > 0).sum() == 1 and (track.fit.confidence or 1) >= CLEAR_FIT
            if is_clear or track.colours is None:
                track.colours = appearance.colours(image, box)

    def _drop(self, track: Track) -> None:
        self._tracks = [other for other in self._tracks if other is not track]
        # A hand that passes drags the points along, and the face comes back where it last fitted.
        track.smoother, track.fit = None, track.last_good or track.fit
        self._gone.append(track)

    def _drop_doubles(self, image: Image) -> None:
        """Where one face passes before another, both tracks end on it. The less alike goes."""
        tracks = list(self._tracks)
        boxes = _bounds(tracks)
        for pair in np.argwhere(np.triu(iou(boxes, boxes), 1) > SAME_POINTS):
            both = [tracks[place] for place in pair]
            if all(any(track is live for live in self._tracks) for track in both):
                seen = appearance.colours(image, both[0].box(both[0].fit.points))
                self._drop(both[both[0].likeness(seen) >= both[1].likeness(seen)])

    def _report(self, track: Track, image: Image) -> Face:
        points, track.seen_at = track.fit.points, self._frame
        if track.smoother:
            points = track.smoother.update(image, points)
            track.fit = replace(track.fit, points=points)  # They also frame the next crop.
        elif self._smooth:
            track.smoother = Smoother(self._model.framing, image, points)
        face = with_fit(track.detected, track.fit, self.template)
        if not face.fits_poorly:
            track.last_good = track.fit
        return replace(face, box=tuple(track.box(points)), number=track.number)


def track(
    video: PathLike | Iterable[ImageLike],
    model: PathLike = VIDEO_MODEL,
    max_faces: int | None = None,
    smooth: bool = SMOOTH.default,
) -> Iterator[list[Face]]:
    """Follow the faces through a video.

    Parameters
    ----------
    video : path or iterable of images
    model : str or path
        As in `landmarks`.
    max_faces : int, optional
        Take up only this many of the largest, and follow them for as long as they show.
    smooth : bool
        Steady the points.

    Returns
    -------
    iterator of lists of Face
        Each frame's faces, largest first. A face keeps its `number` from frame to frame.

    Examples
    --------
    >>> [len(faces) for faces in facelab.track(["a.jpg", "a.jpg"])]
    [1, 1]
    """
    tracker = Tracker(model, max_faces, smooth)
    if isinstance(video, str | os.PathLike):
        video = (image for _, image in Clip(video))
    elif not isinstance(video, Iterable) or (isinstance(video, np.ndarray) and video.ndim < 4):
        raise InputError("a video is a path, or a sequence of images")
    return map(tracker, video)


def _shows(points: Floats, image: Image) -> bool:
    inside = ((points >= 0) & (points < size_of(image))).all(axis=1)
    return bool(inside.mean() > 0.3 and areas(bounding(points)) > 16)


def _bounds(tracks: list[Track]) -> Floats:
    return np.reshape([bounding(track.fit.points) for track in tracks], (-1, 4))


def _overlaps(tracks: list[Track], faces: list[Face], reach: float = 1) -> Floats:
    boxes = np.reshape([track.box(track.fit.points) for track in tracks], (-1, 4))
    found = np.reshape([face.box for face in faces], (-1, 4))
    return iou(*(around(centres(own), reach * sides(own)) for own in (boxes, found)))


def _best_pairs(scores: Floats) -> dict[int, int]:
    """Each row's column, among the scores above 0. The best pairs choose first."""
    pairs = np.argwhere(scores > 0)
    matches: dict[int, int] = {}
    for row, column in pairs[np.argsort(-scores[tuple(pairs.T)], kind="stable")].tolist():
        if row not in matches and column not in matches.values():
            matches[row] = column
    return matches
