"""What a request may ask of Gradio. Left alone, it fetches any public URL that a visitor names."""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_MESSAGE_BYTES = 16 * 10**6  # Of a request that is not an upload.
_API = "/gradio_api/"
# The routes that the page and gradio_client use. Others run ffmpeg, or save a visitor's state.
_ALLOWED = re.compile(
    r"(info|openapi\.json|app_id|startup-events|login_check|user|token|cancel|reset|upload"
    r"|upload_progress|component_server)/?|(queue|run|api|call|heartbeat)/.*"
    r"|file=(?!\s*[a-zA-Z]{2,}:).*",
    re.DOTALL,
)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        _, is_api, route = scope["path"].partition(_API)
        headers, answer = Headers(scope=scope), self.app
        if is_api and not _ALLOWED.fullmatch(route):
            answer = PlainTextResponse("This server doesn't offer that.", 403)
        elif route != "upload" and int(headers.get("content-length", 0)) > MAX_MESSAGE_BYTES:
            answer = PlainTextResponse("The request is too large; upload files first.", 413)
        elif route != "upload":
            receive = _bounded(receive)
        try:
            await answer(scope, receive, send)
        except OSError as error:
            if route != "upload":
                raise
            message = f"The server can't store the upload: {error.strerror}."
            await PlainTextResponse(message, 507)(scope, receive, send)


def _bounded(receive: Receive) -> Receive:
    """A body that didn't state its length is cut off at the limit."""
    total = 0

    async def receive_some() -> dict:
        nonlocal total
        message = dict(await receive())
        total += len(message.get("body", b""))
        return message if total <= MAX_MESSAGE_BYTES else {"type": "http.disconnect"}

    return receive_some
