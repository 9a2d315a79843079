"""The one training loop."""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from facelab.arrays import Floats, Image
from facelab.checkpoint import Network
from facelab.errors import InputError
from facelab.io.files import replacing
from facelab.training.optimizer import Optimizer
from facelab.training.recipe import Recipe, Settings

STATE_VERSION = 1
SAVE_SECONDS = 60
CURVE_POINTS = 10
WARM_UP = 0.02
# Changing one of these would turn a resumed run into another run, or mix up its splits.
_FIXED_SETTINGS = ("seed", "validation", "batch_size", "rate", "weight_decay", "muon", "pretrained")


@dataclass
class History:
    steps: int = 0
    seconds: float = 0.0
    recent_losses: list[float] = field(default_factory=list)
    curve: list[dict[str, float]] = field(default_factory=list)


class Samples(Dataset[Any]):
    """Sample number n depends only on n and the seed, so a resumed run sees the same stream."""

    def __init__(self, recipe: Recipe, seed: int) -> None:
        self.recipe, self.seed = recipe, seed
        self.epoch, self.order = -1, np.empty(0, int)

    def __getitem__(self, number: int) -> Any:
        count = len(self.recipe.training)
        epoch, place = divmod(number, count)
        if epoch != self.epoch:
            self.epoch = epoch
            self.order = np.random.default_rng([self.seed, 0, epoch]).permutation(count)
        return self.recipe.sample(self.order[place], np.random.default_rng([self.seed, 1, number]))


class Run:
    """A network in training, with all that is needed to carry on after a stop."""

    def __init__(self, recipe: Recipe, settings: Settings) -> None:
        if not recipe.training:
            raise InputError("nothing is left to train on: give more data or less validation")
        self.recipe, self.settings = recipe, settings
        self.path = settings.out / f"{recipe.name}.state"
        if settings.resume and not self.path.exists():
            raise InputError(f"{self.path}: there is no run to resume")
        if not settings.resume and self.path.exists():
            raise InputError(f"{self.path}: a run is there; add --resume, or choose another --out")
        torch.manual_seed(settings.seed)
        self.network = recipe.network(settings.pretrained and not settings.resume)
        self.network.to(settings.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimizer = Optimizer(self.network, settings.weight_decay, settings.muon)
        self.history = History()
        if settings.resume:
            self._restore()

    @property
    def epochs(self) -> float:
        return self.history.steps * self.settings.batch_size / len(self.recipe.training)

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        if self.settings.minutes is not None:
            return self.history.seconds / 60 / self.settings.minutes
        return self.epochs / self.settings.epochs

    def train(self) -> None:
        """Spend the rest of the budget."""
        history = self.history
        columns = (*Progress.get_default_columns(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), refresh_per_second=1) as bar:
            task = bar.add_task(self.recipe.name, total=1)
            batches = self._batches()
            saved_at = history.seconds
            started = time.monotonic() - history.seconds
            while self.progress < 1:
                stage = int(self.progress * CURVE_POINTS)
                self._step(next(batches))
                history.seconds = time.monotonic() - started
                bar.update(task, completed=self.progress)
                if int(self.progress * CURVE_POINTS) > stage:
                    point = self._add_curve_point()
                    bar.console.print("  ".join(f"{k} {v:.4g}" for k, v in point.items()))
                if history.seconds - saved_at >= SAVE_SECONDS or self.progress >= 1:
                    self._save()
                    saved_at = history.seconds

    def _batches(self) -> Iterator[list[Tensor]]:
        settings = self.settings
        yield from DataLoader(
            Samples(self.recipe, settings.seed),
            settings.batch_size,
            sampler=itertools.count(self.history.steps * settings.batch_size),
            num_workers=settings.workers,
            generator=torch.Generator(),
        )

    def _step(self, batch: list[Tensor]) -> None:
        warming = min(1.0, 0.01 + self.progress / WARM_UP)
        settings = self.settings
        self.network.train()
        with torch.autocast(settings.device, torch.bfloat16, enabled=settings.bfloat16):
            loss = self.recipe.loss(self.network, [part.to(settings.device) for part in batch])
        if not math.isfinite(value := loss.item()):
            raise InputError("training diverged: start again with a lower --rate")
        self.optimizer.step(loss, settings.rate * warming * (1 - self.progress))
        self.history.steps += 1
        self.history.recent_losses.append(value)

    def _add_curve_point(self) -> dict[str, float]:
        history = self.history
        point = {
            "epoch": self.epochs,
            "minutes": history.seconds / 60,
            "loss": float(np.mean(history.recent_losses)),
        }
        if self.recipe.validation:
            point |= self.recipe.validate(as_network(self.network, self.settings.device))
        history.curve.append(point)
        history.recent_losses.clear()
        return point

    def _identity(self) -> dict[str, Any]:
        fixed = {name: getattr(self.settings, name) for name in _FIXED_SETTINGS}
        return {"format_version": STATE_VERSION, "items": len(self.recipe.training), **fixed}

    def _save(self) -> None:
        state = {
            "identity": self._identity(),
            "network": self.network.state_dict(),
            "optimizer": self.optimizer.state(),
            "history": asdict(self.history),
        }
        with replacing(self.path) as scratch:
            torch.save(state, scratch)

    def _restore(self) -> None:
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
        except Exception as error:  # torch raises many unrelated types on a damaged file.
            raise InputError(f"{self.path}: the saved run is damaged") from error
        for name, value in self._identity().items():
            if (saved := state["identity"][name]) != value:
                raise InputError(f"{self.path}: that run has {name} {saved}, not {value}")
        self.network.load_state_dict(state["network"])
        self.optimizer.restore(state["optimizer"])
        self.history = History(**state["history"])


def as_network(module: nn.Module, device: str = "cpu") -> Network:
    """A torch module, called as a checkpoint is."""

    @torch.no_grad()
    def run(images: Image) -> Floats:
        return module.eval()(torch.tensor(images, device=device)).cpu().numpy()

    return run
