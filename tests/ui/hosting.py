"""A server in a process of its own."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
from gradio_client import Client

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
  uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  server {{ listen 127.0.0.1:{port}; {location} }}
}}
"""


def connect(address, folder, **options):
    return Client(address, verbose=False, analytics_enabled=False, download_files=folder, **options)


def program(*names):
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"needs {names[0]}")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def proxying(nginx, folder, location):
    (folder / "nginx.conf").write_text(NGINX.format(port=(port := free_port()), location=location))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            while proxy.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            proxy.terminate()


@contextmanager
def serving(folder, *words, stop=signal.SIGINT, environment=None):
    port = free_port()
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
