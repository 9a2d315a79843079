"""The server as scripts and strangers meet it."""

import io
import os
import re
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import gradio as gr
import httpx
import numpy as np
import pytest
from gradio_client import handle_file
from hosting import connect, serving
from huggingface_hub import SpaceCard

import facelab
from facelab.ui.photos import ASTRONAUT, HOPPER
from facelab.ui.server import Lab, storage

FILE = {"meta": {"_type": "gradio.FileData"}}
PAIR = [handle_file(ASTRONAUT), handle_file(HOPPER)]


def call(address, name, *data):
    endpoint = f"{address}/gradio_api/call/{name}"
    event = httpx.post(endpoint, json={"data": data}).json()["event_id"]
    return httpx.get(f"{endpoint}/{event}", timeout=60).text


@pytest.mark.parametrize("marker", [{}, FILE])
def test_a_request_cannot_name_a_file_on_the_server(address, tmp_path, marker):
    private = shutil.copy(HOPPER, tmp_path / "private.jpg")
    answer = call(address, "landmarks", {"path": str(private), **marker}, "fast", 0)
    assert "upload it as a file" in answer and "points" not in answer
    assert httpx.get(f"{address}/gradio_api/file={private}").status_code == 403


def test_a_request_cannot_make_the_server_fetch(address):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.jpg"
        [own] = httpx.post(f"{address}/gradio_api/upload", files={"files": b"x"}).json()
        for file in (
            {"path": url, **FILE},
            {"path": f"{url}#{'/..' * 30}{own}", **FILE},
            {"path": own, "more": {"path": url, **FILE}},
        ):
            assert "no paths or URLs" in call(address, "landmarks", file, "fast", 0)
        for route in (f"file={url}", f"proxy={url}", "deep_link?session_hash=a"):
            assert "doesn't offer" in httpx.get(f"{address}/gradio_api/{route}").text
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_huge_message_is_refused(address):
    answer = httpx.post(f"{address}/gradio_api/queue/join", content=b" " * 17_000_000)
    assert answer.status_code == 413


def test_clients_at_once_get_their_own_results(address, tmp_path, hopper):
    def visitor(number):
        facelab.write_image(folder := tmp_path / str(number) / "a.png", hopper[3 * number :])
        client = connect(address, tmp_path)
        answers = [client.predict(handle_file(folder), api_name=n) for n in ("/detect", "/nose")]
        client.close()
        return [answer["height"] for answer in answers], answers[1]["faces"][0]["points"][0][1]

    with ThreadPoolExecutor(20) as pool:
        heights, noses = zip(*pool.map(visitor, range(20)), strict=True)
    assert list(heights) == [[600 - 3 * number] * 2 for number in range(20)]
    assert np.ptp(noses + 3 * np.arange(20)) < 2


def test_the_server_keeps_no_log_of_jobs_and_no_copies_of_the_page(tmp_path):
    with Lab() as app:
        gr.Markdown("A part of the page")
        gr.api(lambda: None, api_name="idle")
    client = connect(app.launch(prevent_thread_lock=True, quiet=True)[1], tmp_path)
    for _ in range(4):
        client.predict(api_name="/idle")
    client.close()
    app.close()
    assert app._queue.events_recorded == 4 and len(app._queue.event_analytics) == 1
    assert not app._queue.cached_event_analytics_summary["functions"]
    [visitor] = app.state_holder.session_data.values()
    assert not visitor.config_values


def test_a_long_morph_does_not_hold_up_a_detection(client):
    long = client.submit(PAIR, 120, "1000x1000", api_name="/morph")
    while long.status().code.name not in ("PROCESSING", "FINISHED"):
        time.sleep(0.02)
    assert client.predict(PAIR[0], api_name="/detect")["faces"] and not long.done()
    long.result()


def test_app_py_with_a_password_and_a_hosts_stop_signal(root, tmp_path):
    words = (root / "app.py", "--password", "sésame")
    with serving(tmp_path, *words, stop=signal.SIGTERM) as address:
        files = {"files": io.BytesIO(b"x")}
        assert httpx.post(f"{address}/gradio_api/upload", files=files).status_code == 401
        with pytest.raises(ValueError, match="Could not login"):
            connect(address, tmp_path, auth=("me", "sesame"))
        client = connect(address, tmp_path, auth=("me", "sésame"))
        assert client.predict(PAIR[0], api_name="/detect")["faces"]
        client.close()
        assert len(list(tmp_path.glob("cache/*/*/astronaut.png"))) >= 1


def test_a_stop_does_not_wait_for_a_long_job(tmp_path):
    with serving(tmp_path, "-m", "facelab", "serve", stop=signal.SIGTERM) as address:
        client = connect(address, tmp_path)
        job = client.submit(PAIR * 2, 240, "1000x1000", "webp", api_name="/morph")
        while not list(tmp_path.glob("cache/**/.facelab-*")):
            assert not job.done()
            time.sleep(0.1)
    client.close()


def test_old_files_and_a_killed_servers_folder_are_swept(tmp_path):
    own, dead, live = (tmp_path / f"facelab-visitors-{name}" for name in "abc")
    gone = [own / "1/a.jpg", own / "tmp", dead / "1/a.jpg"]
    old = [*gone, own / "workspaces/2/a.jpg", tmp_path / "facelab-mine/a.jpg"]
    for path in (*old, own / "1/new.jpg", live / "1/a.jpg"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    for path in (*old, dead, own, tmp_path / "facelab-mine"):
        os.utime(path, (time.time() - 3300,) * 2)
    before = {path for path in tmp_path.rglob("*") if path.is_file()}
    storage.sweep(own, time.time() - storage.KEPT_SECONDS)
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == before - {*gone}


def test_the_files_of_a_space_run_alone_and_report_to_zero_gpu(root, tmp_path):
    patterns = re.findall(r'--include "?([^\s"]+)', (root / "docs/hosting.md").read_text())
    for pattern in patterns:
        copy = shutil.copytree if pattern.endswith("/*") else shutil.copy
        copy(root / pattern.removesuffix("/*"), tmp_path / pattern.removesuffix("/*"))
    settings = SpaceCard.load(tmp_path / "README.md").data
    pinned = f"gradio=={settings.sdk_version.removesuffix('.0')}.*"
    assert pinned in (root / "requirements.txt").read_text()
    reports = []

    class Host(BaseHTTPRequestHandler):
        def do_POST(self):
            reports.append(self.path)
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Host) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        zero_gpu = {"SPACES_ZERO_GPU": "true", "HOME": str(tmp_path), "no_proxy": "127.0.0.1"}
        zero_gpu["SPACES_ZERO_DEVICE_API_URL"] = f"http://127.0.0.1:{host.server_port}"
        # The Space has no torch, which `spaces` would set up for a GPU.
        (tmp_path / "torch.py").write_text("raise ImportError")
        with serving(tmp_path, settings.app_file, environment=zero_gpu) as address:
            client = connect(address, tmp_path)
            assert client.predict(PAIR[0], api_name="/landmarks")["faces"]
            client.close()
        host.shutdown()
    assert reports == ["/startup-report"]  # Without it, the host stops the Space.
