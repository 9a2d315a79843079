"""Server settings. The photos show faces, so the defaults keep them local and short-lived."""

from pathlib import Path

import gradio as gr

from facelab import model_card
from facelab.errors import InputError

# Every 5 minutes, delete the uploads and results that are over 50 minutes old.
KEPT_SECONDS = 3000
DELETE_CACHE = (300, KEPT_SECONDS)
MAX_QUEUE = 64
MAX_UPLOAD = "200mb"


def launch(
    app: gr.Blocks, host: str | None = None, port: int | None = None, share: bool = False
) -> None:
    """Serve until interrupted. What isn't given follows Gradio's environment variables."""
    # Gradio's themes otherwise fetch their fonts from Google.
    theme = gr.themes.Default(
        primary_hue="teal",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )
    try:
        app.launch(
            server_name=host,
            server_port=port,
            share=share or None,
            theme=theme,
            css=model_card.STYLE,
            css_paths=Path(__file__).with_name("style.css"),
            max_file_size=MAX_UPLOAD,
            footer_links=["settings"],
            run_history=False,
            enable_monitoring=False,
        )
    except OSError as error:
        raise InputError(f"can't start the server: {error}") from error
