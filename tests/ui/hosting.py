"""A server in a process of its own."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(folder, *words, stop=signal.SIGINT, environment=None):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = {"GRADIO_TEMP_DIR": str(folder / "cache"), "GRADIO_SERVER_PORT": str(port)}
    (folder / "cache").mkdir()
    own["TMPDIR"] = own["GRADIO_TEMP_DIR"]
    with (
        (folder / "errors.log").open("w") as log,
        subprocess.Popen(
            [sys.executable, "-u", *words],
            cwd=folder,
            env=os.environ | own | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            # A shell's background job ignores Ctrl+C, and so would the server.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as server,
    ):
        try:
            assert any(f"http://127.0.0.1:{port}" in line for line in server.stdout)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.send_signal(stop)
            try:
                server.communicate(timeout=60)
            finally:
                server.kill()
    assert not list(folder.glob("cache/*/*")), "files are left after shutdown"
    assert "Traceback" not in (errors := (folder / "errors.log").read_text()), errors
