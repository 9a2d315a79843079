"""Which routes a request may take, and how large it may be."""

import re

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_MESSAGE_BYTES = 16 * 10**6  # Of a request that is not an upload.


class Guard:
    """Both patterns are searched for in a request's path."""

    def __init__(self, app: ASGIApp, closed: re.Pattern[str], uploads: re.Pattern[str]) -> None:
        self.app, self.closed, self.uploads = app, closed, uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, answer = Headers(scope=scope), self.app
        is_upload = self.uploads.search(scope["path"])
        if self.closed.search(scope["path"]):
            answer = PlainTextResponse("This server doesn't offer that.", 403)
        elif not is_upload and int(headers.get("content-length", 0)) > MAX_MESSAGE_BYTES:
            answer = PlainTextResponse("The request is too large; upload files first.", 413)
        elif not is_upload:
            receive = _bounded(receive)
        try:
            await answer(scope, receive, send)
        except OSError as error:
            if not is_upload:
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
