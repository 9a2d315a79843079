"""One photo's triangulation."""

import numpy as np

from facelab.core.portrait import Picture, picture_like
from facelab.io.files import PathLike
from facelab.io.images import ImageLike, read_image
from facelab.ops.finding import FaceLike, PointsLike, find_portrait
from facelab.viz.drawing import draw_mesh
from facelab.warps.mesh import delaunay_mesh


def mesh(
    image: ImageLike,
    *,
    points: PointsLike | None = None,
    face: FaceLike | None = None,
    model: PathLike | None = None,
) -> Picture:
    """Draw the Delaunay triangulation of a face's points and the photo's border.

    Parameters
    ----------
    image, points, face, model
        As in `align`.

    Returns
    -------
    (H, W, 3) uint8 array, or Portrait for a Portrait

    Examples
    --------
    >>> facelab.write_image("mesh.png", facelab.mesh("a.jpg"))
    """
    portrait = find_portrait(image, points, face, model)
    used = np.delete(portrait.points, list(portrait.template.unused), axis=0)
    own = delaunay_mesh(used, used, portrait.size)
    drawn = draw_mesh(read_image(portrait), own.vertices[0], own.triangles)
    return picture_like(image, portrait.changed(drawn).after("mesh"))
