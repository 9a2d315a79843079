"""The one training loop."""

import itertools
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader, Dataset

from facelab.core.arrays import Floats, Image
from facelab.core.errors import InputError
from facelab.io.files import replacing
from facelab.models.checkpoint import Network
from facelab.training.optimizer import Optimizer
from facelab.training.recipe import Recipe, Settings

STATE_VERSION = 1
SAVE_SECONDS = 60
VALIDATION_SAMPLES, MOST_REPEATS = 96, 8  # In all, and of one item.
CALIBRATION_SAMPLES = 128
WARM_UP = 0.02
# Changing one of these would turn a resumed run into another run, or mix up its splits.
_FIXED_SETTINGS = (
    "seed", "validation", "batch_size", "rate", "weight_decay", "muon", "decay", "pretrained",
    "start",
)  # fmt: skip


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
        item = self.recipe.training[self.order[place]]
        return self.recipe.sample(item, np.random.default_rng([self.seed, 1, number]))


class Objective(nn.Module):
    """A recipe's loss as a module, which torch can spread over processes."""

    def __init__(self, recipe: Recipe, network: nn.Module, settings: Settings) -> None:
        super().__init__()
        self.recipe, self.network, self.settings = recipe, network, settings

    def forward(self, batch: list[Tensor]) -> Tensor:
        device = self.settings.device
        with torch.autocast(device, torch.bfloat16, enabled=self.settings.bfloat16):
            return self.recipe.loss(self.network, [part.to(device) for part in batch])


class Run:
    """A network in training, with all that is needed to carry on after a stop."""

    def __init__(self, recipe: Recipe, settings: Settings) -> None:
        if not recipe.training:
            raise InputError("nothing is left to train on: give more data or less validation")
        self.recipe, self.settings = recipe, settings
        self.path = settings.out / f"{recipe.name}.state"
        self.rank, self.processes = 0, 1
        if distributed.is_initialized():
            self.rank, self.processes = distributed.get_rank(), distributed.get_world_size()
        if settings.batch_size % self.processes:
            raise InputError(f"--batch-size must be a multiple of the {self.processes} processes")
        if settings.resume and not self.path.exists():
            raise InputError(f"{self.path}: there is no run to resume; start without --resume")
        if not settings.resume and self.path.exists():
            raise InputError(f"{self.path}: a run is there; add --resume, or choose another --out")
        torch.manual_seed(settings.seed)
        start = Path(settings.start) if settings.start else recipe.usual_start
        self.network = recipe.network(settings.pretrained and not (settings.resume or start))
        if start and not settings.resume:
            samples: Any = Samples(recipe, settings.seed + 1)
            images = np.stack([samples[number][0] for number in range(CALIBRATION_SAMPLES)])
            recipe.start_from(self.network, start, images, list(map(Path, settings.mix_with)))
        self.network.to(settings.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimizer = Optimizer(self.network, settings.weight_decay, settings.muon)
        self.objective = Objective(recipe, self.network, settings)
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
        """Spend the rest of the budget. On Ctrl+C, finish the step and save."""
        history = self.history
        columns = (*Progress.get_default_columns(), TimeElapsedColumn())
        console = Console(stderr=True, quiet=self.rank > 0, soft_wrap=True)
        objective: nn.Module = self.objective
        if self.processes > 1:
            objective = nn.parallel.DistributedDataParallel(objective)
        with (
            Progress(*columns, console=console, refresh_per_second=1) as bar,
            _stop_signal() as stop,
        ):
            task = bar.add_task(self.recipe.name, total=1)
            batches = self._batches()
            saved_at = -math.inf
            started = time.monotonic() - history.seconds
            while self.progress < 1:
                stage = int(self.progress * self.settings.validations)
                self._step(objective, next(batches))
                history.seconds = self._agreed(time.monotonic() - started)
                bar.update(task, completed=self.progress)
                if self._agreed(stop.is_set()):
                    if self.rank == 0:
                        self._save()
                    raise KeyboardInterrupt
                if self.rank > 0:
                    continue
                if int(self.progress * self.settings.validations) > stage:
                    point = self._add_curve_point()
                    console.print("  ".join(f"{k} {v:.4g}" for k, v in point.items()))
                if history.seconds - saved_at >= SAVE_SECONDS or self.progress >= 1:
                    self._save()
                    saved_at = history.seconds

    def _batches(self) -> Iterator[list[Tensor]]:
        """This process's share of each batch."""
        settings = self.settings
        first = self.history.steps * settings.batch_size + self.rank
        yield from DataLoader(
            Samples(self.recipe, settings.seed),
            settings.batch_size // self.processes,
            sampler=itertools.count(first, self.processes),
            num_workers=settings.workers,
            worker_init_fn=_start_worker,
            generator=torch.Generator(),
        )

    def _agreed(self, value: float) -> float:
        """The mean over the processes, so that all take the same decisions."""
        if self.processes == 1:
            return value
        total = torch.tensor(value, dtype=torch.float64, device=self.settings.device)
        distributed.all_reduce(total)
        return total.item() / self.processes

    def _step(self, objective: nn.Module, batch: list[Tensor]) -> None:
        rate = self.settings.rate
        if self.settings.decay:
            rate *= min(1.0, 0.01 + self.progress / WARM_UP) * (1 - self.progress)
        self.network.train()
        loss = objective(batch)
        if not math.isfinite(value := self._agreed(loss.item())):
            raise InputError("training diverged: start again with a lower --rate, in a new --out")
        self.optimizer.step(loss, rate)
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
            point["validation_loss"] = self._validation_loss()
            point |= self.recipe.validate(as_network(self.network, self.settings.device))
        history.curve.append(point)
        history.recent_losses.clear()
        return point

    @torch.no_grad()
    def _validation_loss(self) -> float:
        """On samples that are augmented as in training, and the same every time."""
        rng = np.random.default_rng([self.settings.seed, 2])
        items = (MOST_REPEATS * list(self.recipe.validation))[:VALIDATION_SAMPLES]
        samples: Any = [self.recipe.sample(item, rng) for item in items]
        self.network.eval()
        batches = DataLoader(samples, 16, generator=torch.Generator())
        return float(np.mean([self.objective(batch).item() for batch in batches]))

    def _identity(self) -> dict[str, Any]:
        fixed = {name: getattr(self.settings, name) for name in _FIXED_SETTINGS}
        fixed |= self.recipe.options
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
        state = read_state(self.path)
        for name, value in self._identity().items():
            if (saved := state["identity"].get(name)) != value:
                raise InputError(f"{self.path}: that run has {name} {saved}, not {value}")
        if state["network"].keys() != self.network.state_dict().keys():
            raise InputError(f"{self.path}: that run has another network; --start-from its .onnx")
        self.network.load_state_dict(state["network"])
        self.optimizer.restore(state["optimizer"])
        self.history = History(**state["history"])


def read_state(path: Path) -> dict[str, Any]:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # torch raises many unrelated types on a damaged file.
        raise InputError(f"{path}: the saved run is damaged") from error


@contextmanager
def _stop_signal() -> Iterator[threading.Event]:
    """Set by Ctrl+C or by `kill`. A step that stopped midway would leave a state unfit to save."""
    stop = threading.Event()
    before = {n: signal.signal(n, lambda *_: stop.set()) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _start_worker(_worker: int) -> None:
    cv2.setNumThreads(0)  # The other workers need the other cores.
    # A terminal sends Ctrl+C to the workers too, and the last step still needs its batch.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def as_network(module: nn.Module, device: str = "cpu") -> Network:
    """A torch module, called as a checkpoint is."""

    @torch.no_grad()
    def run(images: Image) -> Floats:
        return module.eval()(torch.tensor(images, device=device)).cpu().numpy()

    return run
