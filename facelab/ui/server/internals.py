"""All that leans on Gradio's internals. Check each part after upgrading Gradio."""

import json
import os
import re
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

import gradio as gr
from fastapi import FastAPI, Form
from fastapi.security import OAuth2PasswordRequestForm
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.routing import Route

from facelab.core.errors import FacelabError, InputError
from facelab.ui.server import storage, zero_gpu
from facelab.ui.server.guard import Guard
from facelab.viz import model_card

MAX_QUEUE = 64
MAX_UPLOAD_BYTES = 10**9
MAX_CLIENTS = 300  # Of the endpoints, whose sessions Gradio remembers.
PAGE_FOLDER = Path(__file__).parents[1] / "page"

# All but the routes that gradio_client uses. Others fetch URLs, run ffmpeg, or save a page's state.
_CLOSED = re.compile(
    r"/gradio_api/(?!(?:(?:info|openapi\.json|app_id|startup-events|login_check|user|token|cancel"
    r"|reset|upload|upload_progress)/?|(?:queue|run|api|call|heartbeat)/.*"
    r"|file=(?!\s*[a-zA-Z]{2,}:).*)\Z)",
    re.DOTALL,
)
_UPLOADS = re.compile(r"\A(?!.*/gradio_api/.*/).*/(gradio_api|workspace)/upload\Z", re.DOTALL)
_STYLE = """
/* Gradio's `hidden` would keep anything inside from sticking. */
.gradio-container { overflow: clip !important; }
.gradio-container .app { max-width: 1560px !important; padding: 12px 20px !important; }
.lab-part, .lab-part .html-container { padding: 0 !important; overflow: visible !important; }
#lab-tabs .tabitem { padding: 12px 0 0 !important; }
#lab-tabs .tab-wrapper { margin-bottom: 0; }
@media (max-width: 900px) {
  .gradio-container .app { padding: 8px 12px !important; }
  #lab-tabs .tab-container { background: none !important; }
  #lab-tabs [role="tab"] { min-height: 44px; padding-inline: 9px; }
}
"""


class Lab(gr.Blocks):
    """Blocks that bring their settings, guards and own routes along, whoever launches them."""

    def __init__(self, routes: Sequence[Route] = ()) -> None:
        storage.folder()  # Gradio notes its folder when the blocks are made.
        kept = (storage.SWEEP_SECONDS, storage.KEPT_SECONDS)
        super().__init__(title="facelab", analytics_enabled=False, delete_cache=kept)
        self.own_routes = list(routes)
        zero_gpu.satisfy_host()
        # With monitoring off, Gradio still logs each job, and sums up the whole log after each.
        os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", "1")
        os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))
        self.queue(max_size=MAX_QUEUE, api_open=False)

    @property
    def was_stopped(self) -> bool:
        return bool(self.server and self.server.should_exit)

    def launch(self, *arguments: Any, **given: Any) -> Any:
        settings: dict[str, Any] = {
            # Gradio's themes otherwise fetch their fonts from Google.
            "theme": gr.themes.Default(
                primary_hue="teal",
                font=["system-ui", "sans-serif"],
                font_mono=["ui-monospace", "monospace"],
            ),
            "css": _STYLE + model_card.STYLE,
            "head": f"<style>{(PAGE_FOLDER / 'style.css').read_text(encoding='utf-8')}</style>",
            "footer_links": ["api", "settings"],
            "max_file_size": MAX_UPLOAD_BYTES,
            "state_session_capacity": MAX_CLIENTS,
            "run_history": False,
            "enable_monitoring": False,
            "app_kwargs": {
                "middleware": [Middleware(Guard, _CLOSED, _UPLOADS)],
                "routes": list(self.own_routes),
                "lifespan": _allowing_blank_names,
            },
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

    async def process_api(self, *arguments: Any, **named: Any) -> dict[str, Any]:
        """An error that a client can cause is one line of text, without the server's folders."""
        try:
            return await super().process_api(*arguments, **named)
        except (FacelabError, OSError, MemoryError) as error:
            raise gr.Error(storage.message_for(error), print_exception=False) from error


def mount(module: str, description: object = None) -> gr.HTML:
    """A part of the page that a script in `page/` fills.

    The page has no Gradio events, because Gradio reloads a page whose event loses its connection.
    """
    script = f"""
        const root = window.gradio_config.root.replace(/\\/$/, "");
        import(`${{root}}/workspace/page/{module}.js`)
          .then(({{ mount }}) => mount(element.querySelector(".lab"), {json.dumps(description)}));
    """
    return gr.HTML(
        html_template='<div class="lab"></div>',
        js_on_load=script,
        apply_default_css=False,
        elem_id=f"lab-{module}" if description is None else None,
        elem_classes="lab-part",
    )


async def is_signed_in(request: Request) -> bool:
    """Always, on a server without a password."""
    return bool(await request.app.is_authenticated(request))


@asynccontextmanager
async def _allowing_blank_names(app: FastAPI) -> AsyncIterator[None]:
    def form(
        username: Annotated[str, Form()] = "", password: Annotated[str, Form()] = ""
    ) -> OAuth2PasswordRequestForm:
        return OAuth2PasswordRequestForm(username=username.strip() or "visitor", password=password)

    app.dependency_overrides[OAuth2PasswordRequestForm] = form
    yield


def _check_uploaded(value: Any) -> None:
    if isinstance(value, dict):
        if value.get("path") is not None and not storage.holds(value["path"]):
            raise InputError("the server reads no paths or URLs; upload it as a file")
        value = list(value.values())
    for part in value if isinstance(value, list | tuple) else ():
        _check_uploaded(part)
