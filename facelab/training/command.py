"""The command line that the `train/` scripts share."""

import argparse
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

import cv2
import torch

from facelab.core.errors import FacelabError
from facelab.training.export import export
from facelab.training.loop import Run
from facelab.training.recipe import Recipe, Settings


def plain_parser(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )


def parser_for(description: str | None, defaults: Settings) -> argparse.ArgumentParser:
    """A parser with the loop's options. A script adds its data folders."""
    parser = plain_parser(description)
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--epochs", type=_positive, help="budget in passes over the data")
    budget.add_argument("--minutes", type=_positive, help="budget in time, instead")
    add = parser.add_argument
    add("--out", type=Path, help="folder for the run's state, checkpoint, record and report")
    add("--resume", action="store_true", help="carry on with the run in that folder")
    add("--validation", type=_fraction, help="share of the data to hold out; 0 trains on all")
    add("--validations", type=count, help="how often to score that share, for the curves")
    add("--batch-size", type=count, help="samples a step, over all processes")
    add("--rate", type=_positive, help="peak learning rate")
    add("--weight-decay", type=_fraction, help="decoupled weight decay")
    add("--muon", action=argparse.BooleanOptionalAction, help="Muon for hidden layers, else AdamW")
    add("--decay", action=argparse.BooleanOptionalAction, help="warm up, then lower the rate to 0")
    add("--bfloat16", action="store_true", help="mixed precision: faster where hardware has it")
    add("--int8", action="store_true", help="export with 8-bit arithmetic, which is faster")
    add("--seed", type=natural, help="seeds the weights, the split and the augmentation")
    add("--pretrained", action=argparse.BooleanOptionalAction, help="start from ImageNet weights")
    # torchrun takes a plain --start for its own --start-method, even after the script's name.
    add("--start-from", dest="start", metavar="ONNX", help="start from this checkpoint instead")
    add("--mix-with", nargs="+", metavar="ONNX", help="and average it with these earlier stages")
    add("--device", choices=["cpu", "cuda"], help="where to train")
    add("--workers", type=natural, help="processes that prepare samples; useful with a GPU")
    parser.set_defaults(**vars(defaults))
    parser.set_defaults(device="cuda" if torch.cuda.is_available() else "cpu")
    return parser


def main(
    parser: argparse.ArgumentParser, make: Callable[[argparse.Namespace, Settings], Recipe]
) -> None:
    """Train and export the recipe that `make` builds from the command line."""
    arguments = parser.parse_args()
    settings = Settings(**{f.name: getattr(arguments, f.name) for f in fields(Settings)})
    if settings.mix_with and not settings.start:
        parser.error("--mix-with needs --start-from")
    if settings.device == "cuda" and not torch.cuda.is_available():
        parser.error("--device cuda: torch finds no GPU")
    with one_line_errors("stopped; --resume carries on from here"):
        with _process_group(settings.device):
            run = Run(make(arguments, settings), settings)
            run.train()
        if run.rank == 0:
            if run.processes > 1:
                torch.set_num_threads(cv2.getNumThreads())  # torchrun had given it one.
            print_scores(export(run, as_typed(), folders_in(arguments)))


def folders_in(arguments: argparse.Namespace) -> list[Path]:
    """The data that a command names."""
    return [v for name, v in vars(arguments).items() if isinstance(v, Path) and name != "out"]


def as_typed() -> str:
    return shlex.join(["python", *(word for word in sys.argv if word != "--resume")])


@contextmanager
def one_line_errors(when_stopped: str = "stopped") -> Iterator[None]:
    try:
        yield
    except FacelabError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(when_stopped)


def print_scores(scores: dict[str, float], prefix: str = "") -> None:
    for name, score in scores.items():
        print(f"{prefix}{name}: {score:.4f}")


@contextmanager
def _process_group(device: str) -> Iterator[None]:
    """Join the other processes, if torchrun started this one."""
    if not torch.distributed.is_torchelastic_launched():
        yield
        return
    if device == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    torch.distributed.init_process_group("nccl" if device == "cuda" else "gloo")
    cv2.setNumThreads(torch.get_num_threads())
    try:
        yield
    finally:
        cv2.setNumThreads(-1)
        torch.distributed.destroy_process_group()


def _positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be above 0")
    return float(text)


def natural(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError("can't be negative")
    return int(text)


def count(text: str) -> int:
    return int(_positive(str(int(text))))


def _fraction(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 0 and below 1")
    return float(text)
