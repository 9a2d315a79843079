"""A person's parts."""

from pathlib import Path

import cv2

from facelab.core import options
from facelab.core.errors import InputError
from facelab.core.notices import Notice
from facelab.io.images import check_writable, read_image, write_image
from facelab.jobs._job import Job, Request
from facelab.jobs._pictures import FORMAT, PICTURES
from facelab.models.segmentation.masks import MASKS
from facelab.ops.finding import FACE, chosen_face
from facelab.ops.segmenting import segment
from facelab.viz.parts import draw_parts

PART = options.Choice[list[str] | None](
    "part", None, "Write this part's grey mask, in place of all parts in colour.", MASKS, many=True
)


def run(request: Request) -> None:
    """Show a person's parts, or write the mask of some."""
    inputs, output = request.inputs(), request.output
    if len(inputs.photos) > 1 and not output.is_folder:
        raise InputError(f"{output.path}: several photos need a folder")
    targets = {p: output.file(f"{stem}.{request[FORMAT]}") for p, stem in inputs.stems().items()}
    check_writable(next(iter(targets.values())))
    request.protect(targets, targets.values())
    inputs.tell_unused(request.tell)

    def work(photo: Path) -> tuple[Notice, ...]:
        face, notices = chosen_face(image := read_image(photo), str(photo), request[FACE])
        person, parts = segment(image, face), request[PART]
        picture = (
            cv2.convertScaleAbs(person.mask(parts), alpha=255) if parts else draw_parts(person)
        )
        write_image(targets[photo], picture)
        return notices

    for photo, notices in request.each(work, targets, "Segmenting"):
        request.written(targets[photo], notices)


JOB = Job("segment", run, "each", [PART, FACE, FORMAT], PICTURES)
