"""Points for a dlib list of images and boxes, as the CSV of the course competition."""

from collections.abc import Callable, Iterable

import numpy as np

from facelab.core.errors import InputError
from facelab.io.files import PathLike, as_path, write_text
from facelab.io.images import read_image
from facelab.io.points.dlib_xml import ListedImage, read_list
from facelab.models.keypoints import DEFAULT_MODEL, model_path
from facelab.models.keypoints.model import load


def predict_list(
    image_list: PathLike,
    output: PathLike,
    model: PathLike = DEFAULT_MODEL,
    *,
    progress: Callable[[list[ListedImage]], Iterable[ListedImage]] = iter,
) -> None:
    """Place points in the boxes of a dlib list, and write the CSV `Id,Predicted`.

    For N points, Id is 2N·image + 2·point + axis, all counted from 0.

    Parameters
    ----------
    image_list : path
        A dlib XML list with one box an image.
    output : path
        Ends in .csv.
    model : str or path
        As in `landmarks`.
    progress : function, optional
        Wraps the list of images, as `tqdm` does.

    Examples
    --------
    >>> facelab.write_points("list.xml", facelab.landmarks("a.jpg")[0], image="a.jpg")
    >>> facelab.predict_list("list.xml", "predicted.csv")
    """
    if as_path(output).suffix.lower() != ".csv":
        raise InputError(f"{output}: the name must end in .csv")
    loaded, images = load(model_path(model)), read_list(image_list)
    # Skipping an image or adding a face would shift every later Id.
    for image in images:
        if len(image.stored_faces) != 1:
            raise InputError(
                f"{image_list}: {image.path.name} has {len(image.stored_faces)} boxes, "
                "and this CSV holds exactly one face an image"
            )
        if not image.path.is_file():
            raise InputError(f"{image.path}: the image is missing")
    fits = (loaded.place(read_image(i.path), i.faces()[0].box[None])[0] for i in progress(images))
    values: list[float] = np.ravel([fit.points for fit in fits]).tolist()
    rows = (f"{number},{value:.3f}\n" for number, value in enumerate(values))
    write_text(output, "Id,Predicted\n" + "".join(rows))
