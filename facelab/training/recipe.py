"""What the training loop needs to know about a model, and about a run."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn

from facelab.checkpoint import Network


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
    bfloat16: bool = False
    validation: float = 0.05
    seed: int = 0
    pretrained: bool = True
    device: str = "cpu"
    workers: int = 0
    resume: bool = False


class Recipe(ABC):
    name: ClassVar[str]
    data_credit: ClassVar[list[str]]
    terms: ClassVar[str]
    any_size: ClassVar[bool] = False  # Whether the network takes pictures of any size.

    training: Sequence[Any]
    validation: Sequence[Any]

    @abstractmethod
    def network(self, pretrained: bool) -> nn.Module: ...

    @abstractmethod
    def sample(self, index: int, rng: Generator) -> tuple[NDArray[Any], ...]:
        """An augmented picture of `training[index]`, then its targets."""

    @abstractmethod
    def loss(self, network: Any, batch: Sequence[Tensor]) -> Tensor: ...

    @abstractmethod
    def validate(self, network: Network) -> dict[str, float]:
        """Scores on `validation`."""

    @abstractmethod
    def test(self, network: Network) -> dict[str, float]:
        """Scores on the test sets. They go into the record and steer nothing."""
