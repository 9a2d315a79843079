"""Controls that several tabs share."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from facelab.core.arrays import Image
from facelab.core.errors import FacelabError
from facelab.ui import storage
from facelab.ui.photos import data_uri
from facelab.ui.status import note, problem

# Events that the page alone calls.
PRIVATE: dict[str, Any] = {"api_visibility": "private", "trigger_mode": "always_last"}
# Events that follow a slider skip the queue, whose stream would double their delay.
LIVE: dict[str, Any] = PRIVATE | {"queue": False, "show_progress": "hidden"}


def live_picture(elem_id: str) -> gr.HTML:
    return gr.HTML(shown(None), elem_id=elem_id, elem_classes="live", apply_default_css=False)


def looping_video(label: str, elem_id: str, height: int) -> gr.Video:
    return gr.Video(
        label=label,
        interactive=False,
        autoplay=True,
        loop=True,
        height=height,
        buttons=[],
        elem_id=elem_id,
    )


def shown(image: Image | None, reason: str = "") -> str:
    """A live picture's value: the image, or the reason why there is none."""
    picture = note(reason) if image is None else f'<img alt="Result" src="{data_uri(image)}">'
    return f'<div class="frame">{picture}</div>'


def export_button(
    label: str,
    elem_id: str,
    write: Callable[..., Path],
    inputs: Sequence[Any],
    variant: Any = "secondary",
    after: str | None = None,
) -> None:
    """A button that downloads the file which `write(folder, *inputs)` makes.

    It first waits for the events that are queued under the concurrency id `after`.
    """
    button = gr.Button(label, variant=variant, size="md")
    status = gr.HTML(visible=False, elem_classes="status")
    # A file gets its address when it is sent to a component, and the page then follows that.
    carrier = gr.File(visible="hidden", elem_id=elem_id)

    def export(*values: Any) -> Iterator[tuple[Any, Any, Any]]:
        yield gr.update(value="Working…", interactive=False), None, gr.update(visible=False)
        ready = gr.update(value=label, interactive=True)
        # Gradio copies the file into its cache before it asks for more, so the folder can go.
        try:
            with storage.scratch() as folder:
                yield ready, str(write(Path(folder), *values)), gr.skip()
        except FacelabError as error:
            message = problem(storage.without_folders(f"{error}."))
            yield ready, None, gr.update(value=message, visible=True)

    save = """(file) => {
      const link = file && { href: file.url, download: file.orig_name };
      if (link) Object.assign(document.createElement("a"), link).click();
    }"""
    start: Any = button.click
    if after:
        start = button.click(lambda: None, concurrency_id=after, api_visibility="private").then
    exporting = start(
        export,
        list(inputs),
        [button, carrier, status],
        preprocess=False,
        show_progress="hidden",
        api_visibility="private",
    )
    exporting.success(None, carrier, None, js=save)
    exporting.failure(lambda: gr.update(value=label, interactive=True), None, button, **LIVE)
