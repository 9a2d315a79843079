"""Server settings. The photos show faces, so the defaults keep them local and short-lived."""

import ctypes
import html
import os
import platform
import secrets
import signal
import sys
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware

from facelab.core.errors import FacelabError, InputError
from facelab.ui import storage
from facelab.ui.guard import Guard
from facelab.viz import model_card

M_ARENA_MAX = -8  # From glibc's malloc.h.
MAX_QUEUE = 64
MAX_UPLOAD = "1gb"
MAX_VISITORS = 300  # Whose tabs the server remembers. The longest idle one goes first.


class Lab(gr.Blocks):
    """Blocks that bring their settings and guards along, whoever launches them."""

    def __init__(self) -> None:
        storage.folder()  # Components note Gradio's folder when they are made.
        kept = (storage.SWEEP_SECONDS, storage.KEPT_SECONDS)
        super().__init__(title="facelab", analytics_enabled=False, delete_cache=kept)
        # With monitoring off, Gradio still logs each job, and sums up the whole log after each.
        os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", "1")
        os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))
        self.queue(max_size=MAX_QUEUE, api_open=False)

    def launch(self, *arguments: Any, **given: Any) -> Any:
        settings: dict[str, Any] = {
            # Gradio's themes otherwise fetch their fonts from Google.
            "theme": gr.themes.Default(
                primary_hue="teal",
                font=["system-ui", "sans-serif"],
                font_mono=["ui-monospace", "monospace"],
            ).set(body_text_color_subdued="*neutral_500"),
            "css": model_card.STYLE,
            "css_paths": Path(__file__).with_name("style.css"),
            "footer_links": ["api", "settings"],
            "max_file_size": MAX_UPLOAD,
            "state_session_capacity": MAX_VISITORS,
            "run_history": False,
            "enable_monitoring": False,
            "app_kwargs": {"middleware": [Middleware(Guard)]},
            # Each of these would answer requests beside the guard.
            "ssr_mode": False,
            "mcp_server": False,
            "num_workers": 0,
        }
        return super().launch(*arguments, **settings | given)

    async def preprocess_data(
        self, block_fn: Any, inputs: Any, state: Any, *more: Any, **named: Any
    ) -> Any:
        _check_uploaded(inputs)  # Gradio would download a file whose path is a URL.
        # It keeps a copy of the page for each visitor, for deep links, which are closed.
        getattr(state, "config_values", {}).clear()
        return await super().preprocess_data(block_fn, inputs, state, *more, **named)

    async def process_api(self, block_fn: Any, *arguments: Any, **named: Any) -> dict[str, Any]:
        """An error that a visitor can cause is one message, without the server's folders."""
        try:
            return await super().process_api(block_fn, *arguments, **named)
        except (FacelabError, OSError, MemoryError) as error:
            message = storage.without_folders(str(error))
            if not isinstance(error, FacelabError):
                cause = getattr(error, "strerror", None) or "Not enough memory"
                message = f"The server can't finish this: {cause}"
            # The page shows a message as HTML, and a client as text.
            function = self.fns[block_fn] if isinstance(block_fn, int) else block_fn
            message = (
                message
                if function.api_visibility == "public"
                else html.escape(message, quote=False)
            )
            raise gr.Error(message, print_exception=False) from error


def _check_uploaded(value: Any) -> None:
    if isinstance(value, dict):
        if value.get("path") is not None and not storage.holds(value["path"]):
            raise InputError("the server reads no paths or URLs; upload it as a file")
        value = list(value.values())
    for part in value if isinstance(value, list | tuple) else ():
        _check_uploaded(part)


def serve(
    app: Lab,
    host: str | None = None,
    port: int | None = None,
    share: bool = False,
    password: str | None = None,
) -> None:
    """Serve until stopped, which ends the process. Gradio's variables fill in what isn't given."""
    if password is not None and not password.strip():
        raise InputError("the password is empty")

    def admits(_name: str, given: str) -> bool:
        return secrets.compare_digest(given.encode(), str(password).encode())

    if platform.libc_ver()[0] == "glibc":
        # Else each worker thread gets a heap of its own, which stays as large as it ever was.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
    # Hosts stop a server with these, and it must then clean up as it does after Ctrl+C.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        app.launch(
            server_name=host,
            server_port=port,
            share=share or None,
            auth=admits if password else None,
            auth_message="Any user name will do.",
        )
    except OSError as error:
        raise InputError(f"can't start the server: {error}") from error
    if app.server and app.server.should_exit:
        # A normal exit waits for running jobs first, and a host would kill it before the clean-up.
        storage.delete_all()
        sys.stdout.flush()
        os._exit(0)
