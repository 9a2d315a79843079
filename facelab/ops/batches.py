"""One job on many photos, carrying on past a bad one."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from facelab.core.errors import CheckpointError, FacelabError, InputError
from facelab.core.notices import Tell, warn
from facelab.core.parallel import Item, Result, in_order
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, is_one_image
from facelab.io.inputs import gather


def batch(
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
    given: Any = [photos] if is_one_image(photos) else photos
    if not callable(job) or not isinstance(given, Iterable):
        raise InputError("a batch takes a function, and a folder or a list of photos")

    def expanded(photo: Any) -> list[Any]:
        if not isinstance(photo, str | os.PathLike):
            return [photo]
        if not Path(photo).is_dir():
            return [Path(photo)]
        inputs = gather([Path(photo)])
        inputs.tell_unused(tell)
        return list(inputs.photos)

    if isinstance(photos, str | os.PathLike):
        return attempts(job, expanded(photos))
    return attempts(job, (one for photo in given for one in _or_itself(expanded, photo)))


def _or_itself(expanded: Callable[[Any], list[Any]], photo: Any) -> list[Any]:
    """An empty folder among other inputs fails when it is read, as a bad file does."""
    try:
        return expanded(photo)
    except InputError:
        return [Path(photo)]


def attempts(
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
