"""The scenes, splits and scores that the detector shares with its checker."""

from abc import abstractmethod
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from facelab.core.arrays import Image
from facelab.models.checkpoint import Network
from facelab.models.detection.cascade import Cascade
from facelab.models.detection.search import DEFAULT_THRESHOLD
from facelab.training.data import aflw, datasets, drawings
from facelab.training.data.datasets import Scene
from facelab.training.data.image_cache import ImageCache
from facelab.training.evaluation import figures, scoring
from facelab.training.networks.backbones import MOBILENET
from facelab.training.recipe import Evaluation, Recipe, Settings

PETS_HELD_OUT = 0.15  # Fewer would tell little about a rate of a few percent.
DRAWN_SCORE = 0.55  # Times the IoU: a drawn face should rank above clutter, and below a real one.


@dataclass(frozen=True)
class Folders:
    wider: Path
    sliding_window: Path
    pets: Path | None = None
    aflw: Path | None = None

    @staticmethod
    def add_to(parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("wider", type=Path, help="the WIDER FACE folder")
        add("sliding_window", type=Path, help="the folder of faceless and test scenes")
        add("--pets", type=Path, help="a folder of cats and dogs, to learn to ignore")
        add("--aflw", type=Path, help="also learn from AFLW's turned heads")

    @classmethod
    def given(cls, arguments: Namespace) -> Self:
        return cls(*(getattr(arguments, field.name) for field in fields(cls)))


class SceneRecipe(Recipe):
    terms = datasets.DETECTOR_TERMS

    def __init__(self, folders: Folders, settings: Settings) -> None:
        def split(scenes: list[Scene], share: float) -> tuple[list[Scene], list[Scene]]:
            return datasets.split_off(scenes, share, settings.seed, lambda s: s.path.name)

        self.data_credit = [datasets.WIDER_CREDIT, datasets.FACELESS_CREDIT]
        self.data_credit += [MOBILENET.credit] if settings.pretrained else []
        scenes, self.held_out = split(datasets.wider(folders.wider, "train"), settings.validation)
        scenes += datasets.faceless_scenes(folders.sliding_window)
        self.pets: list[Scene] = []
        if folders.pets:
            self.data_credit.append(datasets.PETS_CREDIT)
            share = PETS_HELD_OUT * bool(settings.validation)
            used, self.pets = split(datasets.pets(folders.pets), share)
            scenes += used
        if folders.aflw:
            self.data_credit.append(aflw.CREDIT)
            faces, _ = aflw.split(folders.aflw, settings.validation, settings.seed)
            scenes += aflw.turned_scenes(faces)
        self.training, self.validation = scenes, self.held_out
        self.files, self.images = [scene.path for scene in scenes], ImageCache()
        self.wider_test = datasets.wider(folders.wider, "test")
        self.cmu_mit = datasets.cmu_mit(folders.sliding_window)

    @abstractmethod
    def detector(self, network: Network) -> Cascade:
        """The network in training, beside its partner."""

    def validate(self, network: Network) -> dict[str, float]:
        detector = self.detector(network)
        scores = {"validation_ap": scoring.ap(scoring.on_wider(detector, self.held_out))}
        if self.pets:
            scores["validation_pets_percent"] = scoring.with_a_face_percent(detector, self.pets)
        return scores

    def test(self, network: Network) -> Evaluation:
        detector = self.detector(network)
        wider = scoring.on_wider(detector, self.wider_test)
        cmu_mit = scoring.on_cmu_mit(detector, self.cmu_mit)
        return figures.scene_cases(wider, cmu_mit, DEFAULT_THRESHOLD)


def drawn_page(rng: Generator) -> tuple[Image, Scene]:
    image, boxes = drawings.page(rng)
    return image, datasets.plain_scene(Path(), list(boxes))


def quality_focal_loss(logits: Tensor, quality: Tensor) -> Tensor:
    """Li et al. (2020): a score learns its own box's IoU, most where it is far off."""
    loss = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    return loss * (logits.sigmoid() - quality).square()


def overlaps(offset: Tensor, side: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and generalised IoU (Rezatofighi et al., 2019) of matching rows."""
    true_offset, true_side = target[:, :2], target[:, 2:4]
    lows = torch.stack([offset - side / 2, true_offset - true_side / 2])
    highs = torch.stack([offset + side / 2, true_offset + true_side / 2])
    shared = (highs.amin(0) - lows.amax(0)).clamp(min=0).prod(-1)
    union = side.prod(-1) + true_side.prod(-1) - shared
    hull = (highs.amax(0) - lows.amin(0)).prod(-1)
    return shared / union, shared / union - 1 + union / hull
