"""The routes that the page calls. A header names the workspace, and answers are JSON."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

import anyio
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from facelab.core import limits, options
from facelab.core.errors import FacelabError, InputError
from facelab.io.images import encode_image
from facelab.ui.models import OwnModels
from facelab.ui.server import camera, storage
from facelab.ui.server.internals import MAX_UPLOAD_BYTES, PAGE_FOLDER, is_signed_in
from facelab.ui.views import answers
from facelab.ui.views.scene import Scene, Tab
from facelab.ui.workspace.registry import Workspace, Workspaces

MOST_DRAWN_AT_ONCE = 16
EDITOR_SIDE = 2560
_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_SCRIPTS = {path.name: path for path in PAGE_FOLDER.glob("*.js")}

Handler = Callable[[Request], Awaitable[Any]]
Message = dict[str, Any]


class _GoneError(Exception):
    """The workspace has expired, or never was."""


class Routes:
    def __init__(self, tabs: Sequence[Tab], models: OwnModels) -> None:
        self.workspaces, self.models = Workspaces(storage.workspaces_folder()), models
        self.tabs: Mapping[str, Tab] = {tab.name: tab for tab in tabs}
        self.drawing = anyio.CapacityLimiter(MOST_DRAWN_AT_ONCE)

    def all(self) -> list[Route]:
        posted: dict[str, Handler] = {
            "open": self.open,
            "delete": self.delete,
            "upload": self.upload,
            "camera": self.camera,
            "command": partial(self.answer, answers.command, None),
            "panel": partial(self.answer, answers.panel, self.drawing),
            "action": partial(self.answer, answers.action, self.drawing),
        }
        fetched: dict[str, Handler] = {
            "page/{name}": self.script,
            "photos/{workspace}/{photo}/{kind}": self.photo,
            "results/{workspace}/{task}/{name:path}": self.result,
        }
        return [
            Route(f"/workspace/{path}", _guarded(handler), methods=[method], name=path)
            for method, handlers in (("POST", posted), ("GET", fetched))
            for path, handler in handlers.items()
        ]

    async def open(self, _: Request) -> Message:
        return {"token": await run_in_threadpool(self.workspaces.open)}

    async def delete(self, request: Request) -> Message:
        await run_in_threadpool(self.workspaces.delete, self._workspace(request))
        return {}

    async def upload(self, request: Request) -> Message:
        workspace, name = self._workspace(request), request.query_params.get("name", "The file")
        # A saved workspace may be as large as a workspace.
        most = limits.ZIP_BYTES if name.lower().endswith(".zip") else MAX_UPLOAD_BYTES
        limits.check(name, int(request.headers.get("content-length", 0)), most, "bytes")
        key, path = workspace.new_upload()
        try:
            async with await anyio.open_file(path, "wb") as file:
                async for chunk in request.stream():
                    workspace.reserve(key, len(chunk))
                    limits.check(name, workspace.uploads[key], most, "bytes")
                    await file.write(chunk)
        except BaseException:
            workspace.drop_upload(key)
            raise
        return {"upload": key}

    async def camera(self, request: Request) -> Message:
        name = self._workspace(request).name
        return await run_in_threadpool(camera.follow, name, await request.body())

    async def answer(
        self,
        respond: Callable[[Scene, Tab, Message], Message],
        limiter: anyio.CapacityLimiter | None,
        request: Request,
    ) -> Message:
        workspace = self._workspace(request)
        try:
            message = json.loads(await request.body())
            settings = dict(message["settings"])
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise InputError("expected JSON with a tab and its settings") from error
        tab = options.choice("tab", message.get("tab"), self.tabs)
        scene = Scene(workspace, workspace.tray, self.models, settings, tab.name)
        return await anyio.to_thread.run_sync(respond, scene, tab, message, limiter=limiter)

    async def script(self, request: Request) -> Response:
        if (path := _SCRIPTS.get(request.path_params["name"])) is None:
            return Response(status_code=404)
        headers = {"Cache-Control": "no-cache"}
        return Response(path.read_bytes(), media_type="text/javascript", headers=headers)

    async def photo(self, request: Request) -> Response:
        wanted = request.path_params
        original = self._named(request).tray.photo(wanted["photo"]).original
        jpeg = original.thumbnail
        if wanted["kind"] != "thumbnail":
            jpeg = await run_in_threadpool(
                lambda: encode_image("photo.jpg", original.preview(EDITOR_SIDE))
            )
        return Response(jpeg, media_type="image/jpeg", headers=_PRIVATE)

    async def result(self, request: Request) -> Response:
        wanted = request.path_params
        if (path := self._named(request).tasks.file(wanted["task"], wanted["name"])) is None:
            return Response(status_code=404)
        return FileResponse(path, filename=path.name, headers=_PRIVATE)

    def _workspace(self, request: Request) -> Workspace:
        if (workspace := self.workspaces.use(request.headers.get("x-workspace", ""))) is None:
            raise _GoneError
        return workspace

    def _named(self, request: Request) -> Workspace:
        """A picture's address has the workspace's name, which gives no access to the rest."""
        if (workspace := self.workspaces.named(request.path_params["workspace"])) is None:
            raise _GoneError
        return workspace


def _guarded(handler: Handler) -> Handler:
    async def guarded(request: Request) -> Response:
        if not await is_signed_in(request):
            return JSONResponse({"error": "You are signed out."}, 401)
        try:
            answer = await handler(request)
        except _GoneError:
            return JSONResponse({"error": "The workspace has expired."}, 410)
        except ClientDisconnect:
            return Response(status_code=400)
        except (FacelabError, OSError, MemoryError) as error:
            return JSONResponse({"error": answers.sentence_for(error)}, 400)
        return answer if isinstance(answer, Response) else JSONResponse(answer, headers=_PRIVATE)

    return guarded
