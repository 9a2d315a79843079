"""Fine-tune on 50 London faces for five minutes, beside a ridge regression from the 100 points."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.linear_model import RidgeCV

import facelab
from facelab.core.arrays import Floats, as_points
from facelab.core.geometry import apply, fit_similarity
from facelab.training.data.labelled_faces import LabelledFace, london_folder, own_faces

TRAINED, MINUTES = 50, 5


def fine_tuned(faces: list[LabelledFace], tests: list[LabelledFace]) -> list[Floats]:
    with tempfile.TemporaryDirectory() as folder:
        for face in faces:
            for file in (face.path, face.path.with_suffix(".tem")):
                shutil.copy(file, folder)
        script, out = Path(__file__).parents[1] / "train/landmarks.py", Path(folder, "runs")
        words = [script, folder, "--minutes", MINUTES, "--out", out]
        subprocess.run([sys.executable, *map(str, words)], check=True, stdout=sys.stderr)
        return [as_points(facelab.landmarks(f.path, out / "landmarks-own.onnx")[0]) for f in tests]


def regressed(faces: list[LabelledFace], tests: list[LabelledFace]) -> list[Floats]:
    """The head outline was trained on most of these people, which favours this baseline."""
    shapes = [as_points(facelab.landmarks(face.path, head=True)[0]) for face in (*faces, *tests)]
    frames = [fit_similarity(shape, shapes[0]) for shape in shapes]
    rows = [apply(frame, shape).ravel() for frame, shape in zip(frames, shapes, strict=True)]
    labels = [apply(frame, face.points).ravel() for frame, face in zip(frames, faces, strict=False)]
    ridge = RidgeCV(np.logspace(0, 5, 21)).fit(rows[: len(faces)], labels)
    answers = zip(frames[len(faces) :], ridge.predict(rows[len(faces) :]), strict=True)
    return [apply(np.linalg.inv(frame), answer.reshape(-1, 2)) for frame, answer in answers]


if __name__ == "__main__":
    every = own_faces(london_folder(Path(sys.argv[1], "london"), "neutral"))
    trained, held = every[:TRAINED], every[TRAINED:]
    true = np.array([face.points for face in held])
    pupils = np.linalg.norm(true[:, 0] - true[:, 1], axis=1, keepdims=True)
    for method in (regressed, fine_tuned):
        errors = 100 * np.linalg.norm(np.array(method(trained, held)) - true, axis=2) / pupils
        print(f"{method.__name__}: {errors.mean():.2f}, points 0-108: {errors[:, :109].mean():.2f}")
