"""Running the server. The photos show faces, so the defaults keep them local and short-lived."""

import ctypes
import os
import platform
import secrets
import signal
import sys

from facelab.core.errors import InputError
from facelab.ui.server import storage
from facelab.ui.server.internals import Lab

M_ARENA_MAX = -8  # From glibc's malloc.h.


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
    if app.was_stopped:
        # A normal exit waits for running jobs first, and a host would kill it before the clean-up.
        storage.delete_all()
        sys.stdout.flush()
        os._exit(0)
