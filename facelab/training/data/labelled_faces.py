"""The data sets of faces with points: 300-W, IMM, and a user's own."""

import csv
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from facelab.core.arrays import Floats, size_of
from facelab.core.errors import InputError
from facelab.core.template import IBUG68, Template
from facelab.io.files import read_text
from facelab.io.images import read_image
from facelab.io.inputs import images_under
from facelab.io.points import ONE_FACE_SUFFIXES, read_entry, read_points
from facelab.io.points.dlib_xml import read_list
from facelab.io.tables import read_table
from facelab.training.data.datasets import images_in

CREDIT_300W = "300-W: Sagonas, Tzimiropoulos, Zafeiriou and Pantic (iBUG). Research only"
IMM_CREDIT = (
    "IMM Face Database: Nordstrøm, Larsen, Sierakowski and Stegmann (DTU, 2004). "
    "Education and research, with citation"
)
CREDIT_3DSK = "3DSK face set: DeBruine and Jones (2020). CC BY; photos by 3D.sk"
LONDON_CREDIT = "Face Research Lab London Set: DeBruine and Jones (2017). CC BY 4.0"

SUBSETS_300W = {
    "train": ["afw", "helen/trainset*", "lfpw/trainset"],
    "common": ["helen/testset", "lfpw/testset"],
    "challenging": ["ibug"],
}
IMM_POINT_COUNT = 58
IMM_LAST_TRAINING_PERSON = 32
IMM_POSES = {"frontal": "125", "turned": "34", "free": "6"}
MOST_PROBLEMS_NAMED = 10


@dataclass(frozen=True)
class LabelledFace:
    path: Path
    points: Floats  # (N, 2)
    group: str  # Faces of one group are never split between training and validation.
    box: Floats | None = None
    scale: float = 1.0  # The picture's size over its source's.
    template: Template | None = None  # If its file tells.
    visible: Floats | None = None  # (N,), if the labellers marked it.
    weights: Floats | None = None  # (N,): how much each point counts in training. By default 1.


def is_300w(root: Path) -> bool:
    return any((root / folder).is_dir() for folder in ("helen/testset", "lfpw/testset"))


def faces_300w(root: Path, subset: str) -> list[LabelledFace]:
    """300-W's "train", "common" or "challenging"."""
    scales = _crop_scales(root / "crops.csv")
    faces = []
    for path in (path for folder in SUBSETS_300W[subset] for path in images_in(root, folder)):
        # dlib's download adds these, and training mirrors anyway.
        if path.stem.endswith("_mirror"):
            continue
        # A photo is repeated for each of its faces, as NAME_1, NAME_2 and so on.
        name, _, number = path.stem.rpartition("_")
        group = name if len(number) <= 2 else path.stem
        key = path.relative_to(root).with_suffix("").as_posix()
        if scales and key not in scales:
            raise InputError(f"{root / 'crops.csv'}: there is no row for {key}")
        points = read_points(path.with_suffix(".pts"))
        faces.append(LabelledFace(path, points, group, scale=scales.get(key, 1.0)))
    _refuse(_wrong_counts(faces, len(IBUG68)))
    return faces


def faces_imm(root: Path, split: str) -> list[LabelledFace]:
    """IMM's "train", people 01 to 32, or "test", the rest. A face's group is its person."""
    faces = _faces_in_folder(root)
    _refuse(_wrong_counts(faces, IMM_POINT_COUNT))
    people = {face.path: face.path.stem.partition("-")[0] for face in faces}
    _refuse([f"{p}: not named like 01-1m" for p, name in people.items() if not name.isdecimal()])
    return [
        LabelledFace(face.path, face.points, people[face.path])
        for face in faces
        if (int(people[face.path]) <= IMM_LAST_TRAINING_PERSON) == (split == "train")
    ]


def london_folder(root: Path, expression: str) -> Path:
    """Of the "neutral" or "smiling" photos. The download has `_front` after those names."""
    front = root / f"{expression}_front"
    # Unpacking a zip into a folder of its own name nests it.
    return next((f for f in (front / front.name, front) if f.is_dir()), root / expression)


def london_genders(root: Path) -> dict[str, str]:
    """What each person reported, by their number of three digits."""
    table = read_table(next(root.glob("*info.csv"), root / "london_faces_info.csv"))
    return {row[0].lstrip("X").zfill(3): row[2] for _, row in table.rows if len(row) > 2}


def imm_pose(face: LabelledFace) -> str:
    number = face.path.stem.partition("-")[2][:1]
    return next((pose for pose, numbers in IMM_POSES.items() if number in numbers), "free")


def own_faces(source: Path, point_count: int | None = None) -> list[LabelledFace]:
    """The faces of a dlib XML list, or of a folder in which each image has a point file."""
    faces = _faces_in_list(source) if source.suffix.lower() == ".xml" else _faces_in_folder(source)
    [(usual, _)] = Counter(len(face.points) for face in faces).most_common(1)
    if usual == 0:
        raise InputError(f"{source}: its faces have no points")
    _refuse(_wrong_counts(faces, point_count or usual))
    return faces


def _faces_in_folder(folder: Path) -> list[LabelledFace]:
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    images, labels = defaultdict(list), defaultdict(list)
    for path in images_under(folder):
        images[path.with_suffix("")].append(path)
    for path in sorted(folder.rglob("[!.]*")):
        if path.suffix.lower() in ONE_FACE_SUFFIXES:
            labels[path.with_suffix("")].append(path)
    if not labels:
        raise InputError(f"{folder}: no point files there ({', '.join(ONE_FACE_SUFFIXES)})")
    faces, problems = [], []
    for stem in sorted(images.keys() | labels.keys()):
        if stem.name.endswith("_mirror") and not labels[stem]:
            continue
        try:
            faces.append(_pair(images[stem], labels[stem]))
        except InputError as error:
            problems.append(str(error))
    _refuse(problems)
    return faces


def _pair(images: list[Path], labels: list[Path]) -> LabelledFace:
    if not images:
        raise InputError(f"{labels[0]}: its image is missing")
    if not labels:
        raise InputError(f"{images[0]}: its point file is missing")
    for paths in (images, labels):
        if len(paths) > 1:
            raise InputError(f"{paths[0]}: {paths[1].name} has the same name; keep one of them")
    [image], [label] = images, labels
    size = size_of(read_image(image)) if label.suffix.lower() == ".asf" else None
    entry = read_entry(label, size)
    return LabelledFace(image, entry.points, str(image), template=entry.template)


def _faces_in_list(path: Path) -> list[LabelledFace]:
    listed = [(image.path, face) for image in read_list(path) for face in image.faces()]
    if not listed:
        raise InputError(f"{path}: its images have no boxes")
    [(usual, _)] = Counter(face.part_names for _, face in listed).most_common(1)
    problems = [f"{image}: the image is missing" for image, _ in listed if not image.is_file()]
    problems += [
        f"{image}: its parts have other names than the rest"
        for image, face in listed
        if face.part_names != usual and len(face.part_names) == len(usual)
    ]
    _refuse(list(dict.fromkeys(problems)))
    # iBUG's list holds each photo again, as NAME_mirror.
    return [
        LabelledFace(
            image, face.points, str(image.with_suffix("")).removesuffix("_mirror"), face.box
        )
        for image, face in listed
    ]


def _crop_scales(path: Path) -> dict[str, float]:
    """The original download has no such file, because its pictures are the sources."""
    if not path.exists():
        return {}
    try:
        return {r["name"]: float(r["scale"]) for r in csv.DictReader(read_text(path).splitlines())}
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: expected the columns name and scale, with commas") from error


def _wrong_counts(faces: list[LabelledFace], count: int) -> list[str]:
    return [
        f"{face.path}: it has {len(face.points)} points, not {count}"
        for face in faces
        if len(face.points) != count
    ]


def _refuse(problems: list[str]) -> None:
    if problems:
        more = len(problems) - MOST_PROBLEMS_NAMED
        raise InputError(
            "; ".join(problems[:MOST_PROBLEMS_NAMED]) + (f"; and {more} more" if more > 0 else "")
        )
