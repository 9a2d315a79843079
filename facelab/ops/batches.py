"""One job on many photos, carrying on past a bad one."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from facelab.core.errors import CheckpointError, FacelabError, InputError
from facelab.core.notices import Tell, warn
from facelab.core.parallel import in_order
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, is_one_image
from facelab.io.inputs import gather


def batch[Result](
    job: Callable[[Any], Result], photos: PathLike | Iterable[ImageLike], *, tell: Tell = warn
) -> Iterator[tuple[Any, Result | FacelabError]]:
    """Run a function on many photos, on all cores.

    Parameters
    ----------
    job : function
        Takes one photo.
    photos : folder, or iterable of folders, paths, arrays or Portraits
    tell : function, optional
        Hears of each file in a folder that isn't a photo. By default that is a warning.

    Returns
    -------
    iterator of (photo, result)
        In order. In place of its result, a photo that can't be used has its `FacelabError`.

    Examples
    --------
    >>> counts = {path: len(faces) for path, faces in facelab.batch(facelab.detect, ["a.jpg"])}
    """
    if not callable(job):
        raise InputError(f"a batch takes a function, not a {type(job).__name__}")
    return attempts(job, photos_in(photos, tell))


def photos_in(photos: PathLike | Iterable[ImageLike], tell: Tell = warn) -> Iterator[Any]:
    """Each photo, with a folder's in its place."""
    given: Any = [photos] if (alone := is_one_image(photos)) else photos
    if not isinstance(given, Iterable):
        raise InputError("expected a folder or a list of photos")

    def expanded(photo: Any) -> Iterable[Any]:
        if not isinstance(photo, str | os.PathLike):
            return [photo]
        if not Path(photo).is_dir():
            return [Path(photo)]
        inputs = gather([Path(photo)], among_others=not alone)
        inputs.tell_unused(tell)
        return inputs.photos

    return iter(expanded(photos)) if alone else (one for photo in given for one in expanded(photo))


def attempts[Item, Result](
    job: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Result | FacelabError]]:
    def attempt(item: Item) -> tuple[Item, Result | FacelabError]:
        try:
            return item, job(item)
        except CheckpointError:
            raise  # It isn't this file's fault, and every other would fail too.
        except FacelabError as error:
            return item, error

    return in_order(attempt, items)
