"""The CNN detector: mosaics of WIDER scenes, a quality score a cell, and a GIoU box loss."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from facelab.core.arrays import Floats, Image, Size, size_of
from facelab.core.boxes import areas, around, centres, sides
from facelab.core.geometry import PADDING_GREY, crop, similarity
from facelab.models.checkpoint import Network
from facelab.models.detection import checking, cnn
from facelab.models.detection.cascade import Cascade
from facelab.training.data import augment, hard_faces
from facelab.training.data.datasets import Scene
from facelab.training.evaluation import figures
from facelab.training.networks.detection import DetectorNetwork
from facelab.training.recipe import Sample, Settings
from facelab.training.recipes.scenes import (
    DRAWN_SCORE,
    Folders,
    SceneRecipe,
    drawn_page,
    overlaps,
    quality_focal_loss,
)

DEFAULTS = Settings(out=Path("runs"), epochs=300, batch_size=32, rate=1.5e-3)
SIDE = 224
CELLS = SIDE // cnn.STRIDE
CELL_CENTRES = cnn.cell_centres(np.arange(CELLS))
LEAST_AIMED_AT = 12  # The height of a face in its scene. A smaller one shows too little.
CHANCES = {
    "one_scene": 0.25, "drawing": 0.04, "steep_tilt": 0.15, "selfie": 0.15, "reprint": 0.08,
    "sketch": 0.04, "backlight": 0.09, "shadow": 0.09,
}  # fmt: skip


class DetectorRecipe(SceneRecipe):
    name = cnn.CHECKPOINT
    any_size = True
    augmentation = CHANCES

    def __init__(self, folders: Folders, settings: Settings) -> None:
        super().__init__(folders, settings)
        self.record_entries = {"checker": checking.CHECKPOINT}
        # Crowded scenes are drawn more often, but not in proportion: their faces are alike.
        weights = np.sqrt([_usable(scene).sum() + 0.5 for scene in self.training])
        self.chances = weights.cumsum() / weights.sum()

    def network(self, pretrained: bool) -> nn.Module:
        return DetectorNetwork(pretrained)

    def sample(self, scene: Scene, rng: Generator) -> Sample:
        """One scene, or four in a mosaic: that puts more faces into each costly pixel."""
        x, y = rng.integers(SIDE // 3, 2 * SIDE // 3, 2).tolist()
        tiles = [(0, 0, x, y), (x, 0, SIDE, y), (0, y, x, SIDE), (x, y, SIDE, SIDE)]
        if rng.random() < CHANCES["one_scene"]:
            tiles = [(0, 0, SIDE, SIDE)]
        picture = np.empty((SIDE, SIDE, 3), np.uint8)
        all_boxes, all_worth = [], []
        for left, top, right, bottom in tiles:
            size = (right - left, bottom - top)
            drawn = rng.random() < CHANCES["drawing"]
            source = drawn_page(rng) if drawn else (self.images.read(scene.path), scene)
            picture[top:bottom, left:right], boxes, counted = _tile(*source, size, rng)
            all_boxes.append(boxes + np.tile((left, top), 2))
            all_worth.append(counted * (DRAWN_SCORE if drawn else 1))
            scene = self.training[int(np.searchsorted(self.chances, rng.random()))]
        return picture, *cell_targets(np.concatenate(all_boxes), np.concatenate(all_worth))

    def draw(self, sample: Sample) -> Image:
        picture, target, face_weight, _ = sample
        rows, columns = np.nonzero(face_weight)
        cells = target[rows, columns, :4] * cnn.STRIDE
        boxes = around(cnn.cell_centres(np.c_[columns, rows]) + cells[:, :2], cells[:, 2:])
        return figures.with_boxes(picture, figures.FACE_SIDE, (boxes, figures.GREEN))

    def loss(self, network: nn.Module, batch: Sequence[Tensor]) -> Tensor:
        images, target, face_weight, background = batch
        output = network(images).permute(0, 2, 3, 1)  # (B, cells, cells, 5)
        logits, on_face = output[..., 0], face_weight > 0
        predicted, wanted = output[on_face], target[on_face]
        overlap, generalised = overlaps(
            predicted[:, 1:3], predicted[:, 3:].clamp(max=4).exp() * cnn.BASE_CELLS, wanted
        )
        quality = torch.zeros_like(logits).masked_scatter(on_face, overlap.detach() * wanted[:, 4])
        focal = quality_focal_loss(logits, quality) * (face_weight + background)
        box_loss = ((1 - generalised) * face_weight[on_face]).sum()
        return (2 * focal.sum() + 2 * box_loss) / face_weight.sum().clamp(min=len(images))

    def detector(self, network: Network) -> Cascade:
        return Cascade(cnn.CnnDetector(network), checking.load())


def _usable(scene: Scene) -> Floats:
    return scene.valid & (sides(scene.boxes)[:, 1] >= LEAST_AIMED_AT)


def _tile(image: Image, scene: Scene, size: Size, rng: Generator) -> tuple[Image, Floats, Floats]:
    """A random view of a scene, the boxes that show in it, and which of them must be found."""
    faces = scene.boxes[_usable(scene)] if scene.decoys is None else scene.decoys
    angle = rng.uniform(-1.1, 1.1) if rng.random() < CHANCES["steep_tilt"] else rng.normal(0, 0.07)
    if scene.decoys is not None and rng.random() < 0.25:  # The search for turned faces sees this.
        angle += rng.integers(1, 4) * np.pi / 2
    lit = augment.log_uniform(rng, 24, 90)  # The side of what bad light falls on.
    reach = np.full(4, np.inf)  # How far the photo extends left, up, right and down of the target.
    if len(faces) and rng.random() < 0.75:
        face = faces[rng.integers(len(faces))]
        height = sides(face)[1]
        largest = min(1.3 * height, 0.9 * max(size), cnn.LARGEST)
        scale = augment.log_uniform(rng, min(max(7.5, height / 8), largest), largest) / height
        source, target = centres(face), rng.uniform(0.1, 0.9, 2) * size
        lit = height * scale
        if height * scale > 30 and rng.random() < CHANCES["selfie"]:  # The frame hugs the face.
            reach = np.tile(sides(face), 2) * scale * rng.uniform(0.3, 0.8, 4)
    elif len(faces) and sides(faces).max() > 100 and rng.random() < 0.6:
        # The pyramid's fine levels see parts of huge faces, and must find nothing there.
        face = faces[areas(faces).argmax()]
        scale = augment.log_uniform(rng, 200, 700) / sides(face)[1]
        source, target = rng.uniform(face[:2], face[2:]), np.divide(size, 2)
    else:
        scale = augment.log_uniform(rng, 0.35, 1.4)
        source, target = rng.uniform(0.1, 0.9, 2) * size_of(image), np.divide(size, 2)
        if rng.random() < 0.55:  # Without these, whatever fills a frame would pass for a selfie.
            scale, target = augment.log_uniform(rng, 0.15, 1.2), rng.uniform(0.2, 0.8, 2) * size
            reach = augment.log_uniform(rng, 16, 60) * rng.uniform(0.75, 1.3, 4)
    window = np.clip(np.tile(target, 2) + reach * (-1, -1, 1, 1), 0, np.tile(size, 2)).round()
    matrix = similarity((0, 0), target, scale, angle) @ augment.random_distortion(rng, 0.1)
    matrix = matrix @ similarity(source, (0, 0))

    view = augment.recolour(crop(image, matrix, size), rng)
    if lit > 20 and (light := rng.random()) < CHANCES["backlight"] + CHANCES["shadow"]:
        darken = hard_faces.backlight if light < CHANCES["backlight"] else hard_faces.shadow
        view = darken(view, target, lit, rng)
    elif scale < 1.2 and lit > 14:  # An enlarged view, or a tiny face, is blurred enough.
        view = augment.degrade(view, rng, most_shrink=1.5)
    if rng.random() < CHANCES["reprint"] and sides(scene.boxes).max(initial=0) * scale > 24:
        view = augment.reprint(view, rng)
    elif (
        sides(scene.boxes).max(initial=0) * scale > 36
        and scale < 1.2
        and rng.random() < CHANCES["sketch"]
    ):
        view = augment.sketch(view, rng)
    left, top, right, bottom = window.astype(int)
    tile = np.full_like(view, PADDING_GREY)
    tile[top:bottom, left:right] = view[top:bottom, left:right]

    boxes = augment.move_boxes(matrix, scene.boxes)
    shown = np.clip(boxes, np.tile(window[:2], 2), np.tile(window[2:], 2))
    share, heights = areas(shown) / np.maximum(areas(boxes), 1e-6), sides(boxes)[:, 1]
    counted = scene.valid & (share > 0.4) & (heights >= cnn.SMALLEST)
    counted &= (heights <= 1.15 * cnn.LARGEST) & (sides(scene.boxes)[:, 1] >= 9)
    kept = (share > 0.15) & (heights < 1.6 * cnn.LARGEST)
    return tile, shown[kept], counted[kept]


def cell_targets(boxes: Floats, worth: Floats) -> tuple[Floats, Floats, Floats]:
    """For each cell: its face's offset, size and worth, its weight as a face, and as background.

    `worth` is the most that a face should score. One of no worth is neither face nor background:
    finding it is not wrong, and missing it isn't.
    """
    target = np.zeros((CELLS, CELLS, 5), np.float32)
    face_weight = np.zeros((CELLS, CELLS), np.float32)
    background = np.ones((CELLS, CELLS), np.float32)
    order = np.argsort(-areas(boxes))  # Small faces win the cells that they share.
    for centre, side, wanted in zip(
        centres(boxes)[order], sides(boxes)[order], worth[order], strict=True
    ):
        across, down = centre[0] - CELL_CENTRES, centre[1] - CELL_CENTRES[:, None]
        reach = np.maximum(side * (0.2 if wanted else 0.4), 0.9 * cnn.STRIDE)
        near = (across / reach[0]) ** 2 + (down / reach[1]) ** 2 <= 1
        background[near] = 0
        if wanted and near.any():
            rows, columns = np.nonzero(near)
            target[rows, columns, 0] = across[columns] / cnn.STRIDE
            target[rows, columns, 1] = down[rows, 0] / cnn.STRIDE
            target[rows, columns, 2:] = (*(side / cnn.STRIDE), wanted)
            face_weight[near] = min(1, np.sqrt(3 / len(rows)))
    return target, face_weight, background
