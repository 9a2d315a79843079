"""20 clients at once send 500 mixed requests, round after round. Needs Linux, for the memory."""

import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from gradio_client import Client, handle_file
from timing import server

import facelab
from facelab.ui.photos import ASTRONAUT, HOPPER

CLIENTS, REQUESTS, ROUNDS = 20, 500, 6
JOBS = ("detect", "landmarks", "nose", "caricature", "morph")


class Visitor:
    """Has a photo of its own, and knows the right answers for it."""

    def __init__(self, number: int, folder: Path) -> None:
        self.number, self.folder, self.photo = number, folder, folder / f"{number}.png"
        facelab.write_image(self.photo, facelab.read_image(HOPPER)[3 * number :, number:])
        self.expected = {
            "detect": facelab.detect(self.photo)[0].box,
            "landmarks": facelab.landmarks(self.photo)[0].points,
            "nose": facelab.nose(self.photo)[0].points,
            "caricature": facelab.caricature(self.photo),
            "morph": facelab.midway([self.photo, ASTRONAUT]),
        }

    def wrong_answers(self, address: str) -> int:
        client = Client(address, verbose=False, analytics_enabled=False, download_files=self.folder)
        jobs = [JOBS[(self.number + n) % len(JOBS)] for n in range(REQUESTS // CLIENTS)]
        wrong = sum(not self._is_right(client, job) for job in jobs)
        client.close()
        return wrong

    def _is_right(self, client: Client, job: str) -> bool:
        photo = handle_file(self.photo)
        given = ([photo, handle_file(ASTRONAUT)], 2, "", "midway") if job == "morph" else (photo,)
        answer = client.predict(*given, api_name=f"/{job}")
        if isinstance(answer, dict):
            found = np.array(answer["faces"][0]["box" if job == "detect" else "points"])
        else:
            found = facelab.read_image(answer)
        expected = np.asarray(self.expected[job])
        return found.shape == expected.shape and np.allclose(found, expected, atol=0.01)


def megabytes(process: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024


if __name__ == "__main__":
    with server() as (url, pid), tempfile.TemporaryDirectory() as scratch:
        visitors = [Visitor(number, Path(scratch)) for number in range(CLIENTS)]
        for _ in range(ROUNDS):
            started = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as pool:
                errors = sum(pool.map(Visitor.wrong_answers, visitors, [url] * CLIENTS))
            seconds = time.perf_counter() - started
            print(
                f"{REQUESTS} requests: {errors} wrong, {seconds:.0f} s, {megabytes(pid):.0f} MB",
                flush=True,
            )
