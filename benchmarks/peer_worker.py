"""Runs dlib and MediaPipe for `peers.py`, in their own environment, over a pair of pipes."""

import os
import pickle
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import dlib
import numpy as np
from mediapipe.python.solutions import face_detection, face_mesh

Found = list[tuple[list[float], float]]  # Boxes and scores.


def jobs(predictor_file: str) -> dict[str, Callable[[Any], Any]]:
    hog, predictor = dlib.get_frontal_face_detector(), dlib.shape_predictor(predictor_file)
    one, several = (face_mesh.FaceMesh(static_image_mode=True, max_num_faces=n) for n in (1, 10))
    full_range = face_detection.FaceDetection(min_detection_confidence=0.02, model_selection=1)

    def dlib_points(image: Any, doublings: int = 0) -> list[Any]:
        shapes = (predictor(image, box) for box in hog(image, doublings))
        return [[(point.x, point.y) for point in shape.parts()] for shape in shapes]

    def dlib_boxes(image: Any) -> Found:
        boxes, scores, _ = hog.run(image, 1, -1.0)
        edges = ([box.left(), box.top(), box.right(), box.bottom()] for box in boxes)
        return list(zip(edges, scores, strict=True))

    def mesh_points(image: Any) -> list[Any]:
        height, width = image.shape[:2]
        meshes = several.process(image).multi_face_landmarks or []
        return [[(p.x * width - 0.5, p.y * height - 0.5) for p in m.landmark] for m in meshes]

    def mediapipe_boxes(image: Any) -> Found:
        found = []
        for face in full_range.process(image).detections or []:
            box = face.location_data.relative_bounding_box
            edges = np.array([box.xmin, box.ymin, box.xmin + box.width, box.ymin + box.height])
            found.append(((edges * (image.shape[1::-1] * 2)).tolist(), face.score[0]))
        return found

    return {
        "dlib points": dlib_points,
        "dlib points, enlarged": lambda image: dlib_points(image, 1),
        "dlib boxes": dlib_boxes,
        "dlib from 80 px": lambda image: hog(image, 0),
        "dlib from 40 px": lambda image: hog(image, 1),
        "MediaPipe points": mesh_points,
        "MediaPipe one face": one.process,
        "MediaPipe boxes": mediapipe_boxes,
    }


def serve() -> None:
    """A request is a job's name, an image, and how often to time it, or 0 for its result."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # The libraries print.
    known = jobs(sys.argv[1])
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        name, shape, pixels, repeats = pickle.load(sys.stdin.buffer)
        image = np.frombuffer(pixels, np.uint8).reshape(shape).copy()
        answer, seconds = known[name](image), []
        for _ in range(repeats):
            started = time.perf_counter()
            known[name](image)
            seconds.append(time.perf_counter() - started)
        pickle.dump(statistics.median(seconds) if repeats else answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
