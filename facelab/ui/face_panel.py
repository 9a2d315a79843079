"""The results of a tab that takes one photo: a message, an overlay, close-ups and downloads."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from facelab.core.arrays import Image, size_of
from facelab.core.errors import FacelabError
from facelab.core.face import Face, count_in_words, fit_warning
from facelab.io.results import Result, write_result
from facelab.ui import storage
from facelab.ui.photos import Upload, read_upload, upload_name
from facelab.ui.status import note, problem, status_line
from facelab.viz.drawing import close_up, draw_faces

PANEL_HEIGHT = 440
PREVIEW_SIDE = 1200
CLOSE_UP_SIDE = 400
MOST_CLOSE_UPS = 48
WAITING = "Upload a photo, or pick an example."

Updates = dict[Any, Any]


def overlay_image(label: str, elem_id: str, height: int = PANEL_HEIGHT) -> gr.Image:
    return gr.Image(
        label=label,
        format="jpeg",
        interactive=False,
        height=height,
        buttons=["fullscreen"],
        elem_id=elem_id,
        elem_classes="photo",
    )


class FacePanel:
    def __init__(self, job: str, downloads: dict[str, str]) -> None:
        """`downloads` has a button's label for each file suffix."""
        self.job = job
        self.overlay = overlay_image("Result", f"{job}-result")
        self.status = status_line(WAITING, f"{job}-status")
        with gr.Row():
            self.buttons = {
                suffix: gr.DownloadButton(label, interactive=False, size="md", min_width=110)
                for suffix, label in downloads.items()
            }
        self.gallery = gr.Gallery(
            label="Faces, largest first",
            format="jpeg",
            columns=3,
            fit_columns=False,
            interactive=False,
            buttons=["fullscreen"],
            visible=False,
            elem_id=f"{job}-faces",
        )
        self.outputs = [self.overlay, self.status, *self.buttons.values(), self.gallery]

    def show(
        self,
        upload: Upload | None,
        find: Callable[[Image], list[Face]],
        more: Callable[[Image, list[Face]], Updates] = lambda *_: {},
        nothing_more: Updates | None = None,
    ) -> Iterator[Updates]:
        """Show the overlay at once; the close-ups and full-size files follow.

        `more` updates the tab's other outputs, and `nothing_more` clears them.
        """
        cleared: Updates = {self.overlay: None, self.gallery: gr.update(value=None, visible=False)}
        cleared |= {b: gr.update(value=None, interactive=False) for b in self.buttons.values()}
        cleared |= nothing_more or {}
        if upload is None:
            yield cleared | {self.status: note(WAITING)}
            return
        try:
            image = read_upload(upload, "This file")
            faces = find(image)
            if not faces:
                none_found = {self.status: problem("No face found in this photo.")}
                yield cleared | none_found | more(image, faces)
                return
            found, warning = f"Found {count_in_words(faces)}.", fit_warning(faces)
            yield cleared | {
                self.overlay: draw_faces(image, faces, PREVIEW_SIDE),
                self.status: problem(f"{found} {warning}") if warning else note(found),
                **more(image, faces),
            }
            # Gradio copies the files into its cache before it asks for more, so the folder can go.
            with storage.scratch() as folder:
                yield self._details(Path(folder), upload_name(upload), image, faces)
        except FacelabError as error:
            yield cleared | {self.status: problem(f"{error}.")}

    def _details(self, folder: Path, name: str, image: Image, faces: list[Face]) -> Updates:
        updates: Updates = {}
        for suffix, button in self.buttons.items():
            path = folder / f"{Path(name).stem[:50]}-{self.job}{suffix}"
            write_result(path, Result(name, size_of(image), faces), image)
            updates[button] = gr.update(value=str(path), interactive=True)
        close_ups = [
            (close_up(image, face, CLOSE_UP_SIDE), _caption(number, face))
            for number, face in enumerate(faces[:MOST_CLOSE_UPS], 1)
        ]
        updates[self.gallery] = gr.update(value=close_ups, visible=True)
        return updates


def _caption(number: int, face: Face) -> str:
    return str(number) if face.confidence is None else f"{number}: fit {face.confidence:.2f}"
