"""The page's three requests: change the tray, draw a panel, and run a button's action."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from facelab.core import options
from facelab.core.errors import FacelabError
from facelab.ui.server import storage
from facelab.ui.views import blocks, editor, tray
from facelab.ui.views.scene import WAIT_SECONDS, Action, Block, Scene, Tab
from facelab.ui.workspace import commands, results
from facelab.ui.workspace.tasks import PendingError, Task

Message = Mapping[str, Any]
USERS_ERRORS = (FacelabError, OSError, MemoryError)

# What every tab has.
_PANELS = (tray.faces, editor.editor, editor.saving, editor.order)
_ACTIONS = (tray.save_workspace, editor.save_points)


def command(scene: Scene, tab: Tab, message: Message) -> dict[str, Any]:
    workspace = scene.workspace
    with workspace.lock:
        if workspace.latest_command[0] != message.get("id"):
            answer = _obeyed(replace(scene, tray=workspace.tray), tab, message)
            workspace.latest_command = message.get("id"), answer
        return workspace.latest_command[1] | {"tray": tray.described(workspace)}


def panel(scene: Scene, tab: Tab, message: Message) -> dict[str, Any]:
    panels: dict[str, Callable[[Scene], Sequence[Block | None]]]
    panels = {own.name: own.draw for own in tab.panels}
    panels |= {own.__name__: partial(_on, own, tab) for own in _PANELS}
    draw, answer = options.choice("panel", message.get("panel"), panels), dict[str, Any]()
    try:
        answer["blocks"] = [block for block in draw(scene) if block]
    except PendingError as pending:
        answer["pending"] = str(pending)
    except USERS_ERRORS as error:
        answer["problem"] = sentence_for(error)
    return answer | {"revision": scene.tray.revision, "read": sorted(scene.read)}


def action(scene: Scene, tab: Tab, message: Message) -> dict[str, Any]:
    """The page asks again under the same id until it is done."""
    actions: dict[str, Action] = {own.__name__: partial(_on, own, tab) for own in _ACTIONS}
    run = options.choice("action", name := message.get("action"), actions | dict(tab.actions))
    workspace, purpose, key = scene.workspace, f"{tab.name} {name}", str(message.get("id"))

    def perform(task: Task) -> dict[str, Any]:
        try:
            made = run(replace(scene, task=task))
            if isinstance(made, list):
                results.put_back(workspace, made)
                return {"added": len(made)}
        except USERS_ERRORS as error:
            return {"problem": sentence_for(error)}
        return {"download": workspace.address(made)} if isinstance(made, Path) else {"set": made}

    if not workspace.tasks.find(purpose, key) and message.get("revision") != scene.tray.revision:
        return {"outdated": True}
    try:
        return workspace.tasks.ensure(purpose, key, purpose, perform).result(WAIT_SECONDS)
    except PendingError as pending:
        return {"pending": str(pending)}


def sentence_for(error: FacelabError | OSError | MemoryError) -> str:
    return blocks.sentence(storage.message_for(error))


def _on(function: Callable[[Scene, Tab], Any], tab: Tab, scene: Scene) -> Any:
    return function(scene, tab)


def _obeyed(scene: Scene, tab: Tab, message: Message) -> dict[str, Any]:
    workspace, name = scene.workspace, message.get("command")
    try:
        if name == "add":
            notices, settings = commands.add(workspace, message)
            return {"notices": [*map(storage.without_folders, notices)], "settings": settings}
        if name == "edit":
            workspace.change(lambda _: editor.edit(scene, tab, message))
        else:
            obey = options.choice("command", name, commands.COMMANDS)
            workspace.change(lambda own: obey(own, message))
    except USERS_ERRORS as error:
        return {"notices": [sentence_for(error)]}
    except PendingError:
        return {"notices": ["The population is still being built; make that edit again."]}
    return {}
