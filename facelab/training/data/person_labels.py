"""Whole people in wide shots, model-labelled by SAM 2.1 (Ravi et al., 2024) from their faces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from rich.progress import track

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.boxes import bounding, centres, sides
from facelab.core.geometry import resize
from facelab.io.images import read_image, write_image
from facelab.models.detection.search import probability
from facelab.training.data.datasets import Scene

TEACHER = "facebook/sam2.1-hiera-tiny"
TEACHER_CREDIT = "Wide shots are model-labelled by SAM 2.1: Ravi et al. (Meta, 2024). Apache 2.0"
TEACHER_SIDE = 512  # Half of its own, which is five times as fast and enough for 640 px scenes.
LEAST_FACE_HEIGHT, MOST_FACES = 80, 2
LEAST_STABILITY = 0.82  # The IoU of the masks at logits 1 and -1.
LEAST_QUALITY = 0.75  # The teacher's own estimate of its IoU.
CHEST = 1.35  # Face heights below the face's centre.
_IMAGENET_MEAN, _IMAGENET_SPREAD = (124, 116, 104), (58.4, 57.1, 57.4)


@dataclass(frozen=True)
class LabelledPerson:
    photo: Path
    mask: Path
    box: Floats  # The face's.


def label_people(
    scenes: Sequence[Scene], folder: Path, bfloat16: bool = False
) -> list[LabelledPerson]:
    """The people with the largest faces. Masks are kept in `folder`, so that a run resumes.

    A mask that the teacher doubts is kept as a single pixel, and its person is left out.
    """
    people = {
        scene.path: [
            LabelledPerson(scene.path, folder / f"{scene.path.stem}-{n}.png", scene.boxes[n])
            for n in _largest(scene)
        ]
        for scene in scenes
    }
    if missing := [s for s in scenes if not all(p.mask.exists() for p in people[s.path])]:
        teacher = _teacher()
        for scene in track(missing, "Labelling people"):
            masks = _masks(teacher, read_image(scene.path), scene)
            with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                for person, mask in zip(people[scene.path], masks, strict=True):
                    write_image(person.mask, mask)
    every = (person for own in people.values() for person in own)
    return [person for person in every if read_image(person.mask).shape[0] > 1]


def _largest(scene: Scene) -> list[int]:
    heights = sides(scene.boxes)[:, 1] * scene.valid
    return [n for n in np.argsort(-heights)[:MOST_FACES] if heights[n] >= LEAST_FACE_HEIGHT]


def _teacher() -> torch.nn.Module:
    from transformers import Sam2Config, Sam2Model  # Only this step needs the `teacher` extra.

    config: Any = Sam2Config.from_pretrained(TEACHER)
    config.prompt_encoder_config.image_size = TEACHER_SIDE
    config.vision_config.backbone_feature_sizes = [[TEACHER_SIDE // s] * 2 for s in (4, 8, 16)]
    return Sam2Model.from_pretrained(TEACHER, config=config).eval()


@torch.inference_mode()
def _masks(teacher: torch.nn.Module, image: Image, scene: Scene) -> Iterator[Image]:
    size = size_of(image)
    square = (resize(image, (TEACHER_SIDE,) * 2) - np.array(_IMAGENET_MEAN)) / _IMAGENET_SPREAD
    pixels = torch.tensor(square, dtype=torch.float32).permute(2, 0, 1)[None]
    embeddings = teacher.get_image_embeddings(pixels)  # type: ignore[operator]

    def scaled(points: Floats) -> torch.Tensor:
        return torch.tensor(points * TEACHER_SIDE / size).float()[None, None]

    def readings(own: Floats, others: Floats, box: Floats | None = None) -> tuple[Floats, Floats]:
        """Three maps of logits, and the IoU that the teacher expects of each."""
        answer = teacher(
            image_embeddings=embeddings,
            input_points=scaled(np.vstack([own, others])),
            input_labels=torch.tensor([1] * len(own) + [0] * len(others))[None, None],
            input_boxes=None if box is None else scaled(box.reshape(2, 2)).flatten(2),
        )
        logits = [cv2.resize(logits, size) for logits in answer.pred_masks[0, 0].float().numpy()]
        return np.array(logits), answer.iou_scores[0, 0].float().numpy()

    for face in _largest(scene):
        own, others = _prompts(scene, face, size[1])
        logits, qualities = readings(own, others)
        # The smaller readings are a face or a shirt. The largest one's box is a better prompt.
        rough = logits[np.argmax((logits > 0).sum(axis=(1, 2)) * qualities**2)] > 0
        solid = cv2.medianBlur(rough.astype(np.uint8), 9)
        inside = np.vstack([np.argwhere(solid)[:, ::-1], own[:1]])
        logits, qualities = readings(own[:1], others, bounding(inside))
        best = logits[qualities.argmax()]
        stability = (best > 1).sum() / max((best > -1).sum(), 1)
        sure = qualities.max() >= LEAST_QUALITY and stability >= LEAST_STABILITY
        if sure and _holds(best > 0, own[[0, 2]]).all() and not _holds(best > 0, others).any():
            yield (255 * probability(best.clip(-20, 20))).round().astype(np.uint8)
        else:
            yield np.zeros((1, 1), np.uint8)


def _prompts(scene: Scene, face: int, height: int) -> tuple[Floats, Floats]:
    """Points on the person's face, hair and chest, and on the nearest other faces."""
    middles, tall = centres(scene.boxes), sides(scene.boxes)[face, 1]
    own = middles[face] + tall * np.array([[0, 0], [0, -0.52], [0, CHEST]])
    own[:, 1] = own[:, 1].clip(1, height - 0.02 * height)
    nearest = np.argsort(np.linalg.norm(middles - middles[face], axis=1))[1:4]
    return own, middles[nearest]


def _holds(mask: Floats, points: Floats) -> Floats:
    x, y = points.clip(0, np.subtract(size_of(mask), 1)).astype(int).T
    return mask[y, x]
