"""The runs that make each shipped model, in order."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from facelab.training.data.sources import SOURCES


@dataclass(frozen=True)
class Stage:
    """A script of `train/`. In `arguments`, `{out}` and data sets like `{imm}` are folders."""

    script: str
    arguments: str
    result: str  # The file that it writes last, from the runs' folder.
    resumes: bool = True  # Whether it runs the training loop, and takes its options.

    def words(self, data: Path, out: Path) -> list[str]:
        folders = {name: data / name for name in SOURCES} | {"out": out}
        words = [word.format_map(folders) for word in shlex.split(self.arguments)]
        return [*words, "--out", str((out / self.result).parent)]

    @property
    def data_sets(self) -> list[str]:
        return [name for name in SOURCES if f"{{{name}}}" in self.arguments]


_CLASSIC = "--decay --augment full --rate 0.003"
_SCENES = "{wider} {sliding_window}"
_FROM_THIRD = _SCENES + " --pets {pets} --aflw {aflw} --start-from {out}/third/detector-cnn.onnx"
_ACCURATE = "{300w} --model accurate --aflw {aflw} --wider {wider} --start-from"
_PEOPLE = "{celebamask} {wider} {london} {sliding_window}"

# A model's later stages, and the models below it, use what has been trained before them.
STAGES = {
    "cnn": (
        Stage("detector", f"{_SCENES} --minutes 75", "first/detector-cnn.html"),
        Stage(
            "detector",
            _SCENES
            + " --start-from {out}/first/detector-cnn.onnx --epochs 210 --rate 0.001 --int8",
            "second/detector-cnn.html",
        ),
        Stage(
            "detector",
            _SCENES + " --pets {pets} --start-from {out}/second/detector-cnn.onnx "
            "--minutes 22 --rate 0.0004 --validations 3 --int8",
            "third/detector-cnn.html",
        ),
        Stage(
            "detector",
            _FROM_THIRD + " --minutes 26 --rate 0.0005 --validations 2 --int8",
            "fourth/detector-cnn.html",
        ),
        Stage(
            "detector",
            _FROM_THIRD
            + " --mix-with {out}/second/detector-cnn.onnx {out}/fourth/detector-cnn.onnx "
            "--epochs 0.2 --rate 0.00001 --validations 2 --int8",
            "detector-cnn.html",
        ),
        Stage(
            "checker",
            _FROM_THIRD + " --minutes 25 --rate 0.0008 --validations 3 --int8",
            "detector-checker.html",
        ),
    ),
    "hog": (Stage("hog", "{sliding_window} {wider}", "detector-hog-mlp.html", resumes=False),),
    "accurate": (
        Stage(
            "landmarks",
            "{300w} --model accurate --epochs 185 --int8",
            "first/landmarks-accurate.html",
        ),
        Stage(
            "landmarks",
            _ACCURATE + " {out}/first/landmarks-accurate.onnx "
            "--minutes 52 --rate 0.0005 --validations 3 --int8",
            "second/landmarks-accurate.html",
        ),
        Stage(
            "landmarks",
            _ACCURATE + " {out}/second/landmarks-accurate.onnx "
            "--minutes 58 --rate 0.0004 --validations 2 --int8",
            "third/landmarks-accurate.html",
        ),
        Stage(
            "landmarks",
            "{300w} --model accurate --aflw {aflw} "
            "--start-from {out}/third/landmarks-accurate.onnx "
            "--mix-with {out}/first/landmarks-accurate.onnx {out}/second/landmarks-accurate.onnx "
            "--minutes 3 --rate 0.00002 --validations 1 --int8",
            "landmarks-accurate.html",
        ),
    ),
    "fast": (
        Stage("landmarks", "{300w} --minutes 44", "first/landmarks-fast.html"),
        Stage(
            "landmarks",
            "{300w} --wider {wider} --start-from {out}/first/landmarks-fast.onnx "
            "--epochs 60 --rate 0.001",
            "second/landmarks-fast.html",
        ),
        Stage(
            "landmarks",
            "{300w} --aflw {aflw} --wider {wider} --start-from {out}/second/landmarks-fast.onnx "
            "--minutes 22 --rate 0.0006 --validations 2",
            "landmarks-fast.html",
        ),
    ),
    "resnet18": (
        Stage(
            "resnet18",
            "{300w} --minutes 26 --batch-size 32 --rate 0.002 --decay --augment full",
            "landmarks-resnet18.html",
        ),
    ),
    "imm58": (Stage("imm58", "{imm} --minutes 6 " + _CLASSIC, "landmarks-imm58.html"),),
    "nose": (Stage("nose", "{imm} --epochs 1200 " + _CLASSIC, "nose-classic.html"),),
    "head": (Stage("head", "{london} {sliding_window} --minutes 6", "head-outline.html"),),
    "webmorph189": (
        Stage(
            "webmorph",
            "{london} {3dsk} {300w} --epochs 30 --validations 6",
            "landmarks-webmorph189.html",
        ),
    ),
    "segmentation": (
        Stage(
            "segmentation",
            _PEOPLE + " --minutes 76 --batch-size 24 --validations 6",
            "first/segmentation.html",
        ),
        Stage(
            "segmentation",
            _PEOPLE + " --start-from {out}/first/segmentation.onnx "
            "--minutes 26 --batch-size 24 --rate 0.0007 --validations 2",
            "segmentation.html",
        ),
    ),
    "pose": (Stage("pose", "{aflw}", "head-pose.json", resumes=False),),
    "populations": (
        Stage("populations", "{london} {imm} {300w}", "head-turns.json", resumes=False),
    ),
}
