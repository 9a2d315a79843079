"""What the training loop needs to know about a model, and about a run."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn

from facelab.core.arrays import Image
from facelab.models.checkpoint import Network
from facelab.training.networks.warm_start import take_weights


@dataclass(frozen=True)
class Settings:
    """A run. The budget is `minutes` where that is given, and else `epochs`."""

    out: Path
    epochs: float
    batch_size: int
    rate: float
    minutes: float | None = None
    weight_decay: float = 0.05
    muon: bool = True
    decay: bool = True
    bfloat16: bool = False
    int8: bool = False
    validation: float = 0.05
    seed: int = 0
    pretrained: bool = True
    start: str | None = None  # A checkpoint whose weights the run starts from.
    mix_with: Sequence[str] = ()  # Other stages of its training, to average it with.
    device: str = "cpu"
    workers: int = 0
    resume: bool = False
    validations: int = 25  # How often the run is scored for its curves.


Sample = tuple[NDArray[Any], ...]  # A picture, then its targets.
Figure = tuple[Image, str]  # A picture and its caption.


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, float]
    best: list[Figure]
    worst: list[Figure]
    legend: str  # What the cases are, and what their colours mean.
    record_entries: dict[str, Any] = field(default_factory=dict)
    more_cases: dict[str, list[Figure]] = field(default_factory=dict)  # By their heading.


class Recipe(ABC):
    """It must pickle, since workers are spawned on Windows and macOS."""

    name: str
    data_credit: list[str]
    terms: str
    # The script's own options, and what else the model's record needs.
    options: Mapping[str, Any] = MappingProxyType({})
    record_entries: Mapping[str, Any] = MappingProxyType({})
    augmentation: Mapping[str, Any] = MappingProxyType({})  # The settings that `sample` follows.
    usual_start: Path | None = None  # The checkpoint to fine-tune, unless the run names another.
    any_size: ClassVar[bool] = False  # Whether the network takes pictures of any size.

    training: Sequence[Any]
    validation: Sequence[Any]
    files: Sequence[Path]  # The photos that it trains on.

    @abstractmethod
    def network(self, pretrained: bool) -> nn.Module: ...

    def start_from(self, network: Any, path: Path, images: Image, others: Sequence[Path]) -> None:
        """Give a new network a checkpoint's weights, mixed with `others`. `images` are typical."""
        take_weights(network, path, images, others)

    @abstractmethod
    def sample(self, item: Any, rng: Generator) -> Sample:
        """An item of `training` or `validation`, augmented."""

    @abstractmethod
    def draw(self, sample: Sample) -> Image:
        """A sample with its labels, for the report."""

    @abstractmethod
    def loss(self, network: Any, batch: Sequence[Tensor]) -> Tensor: ...

    @abstractmethod
    def validate(self, network: Network) -> dict[str, float]:
        """Scores on `validation`."""

    @abstractmethod
    def test(self, network: Network) -> Evaluation:
        """Results on the test sets. They go into the record and the report, and steer nothing."""
