"""A population as one `.npz` file, without pickles."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core.errors import InputError
from facelab.io import archives
from facelab.io.files import PathLike, replacing
from facelab.population.pca import Pca
from facelab.population.statistics import SHAPE_KINDS, TEXTURE_KINDS, Mean, Statistics

FORMAT_VERSION = 1
SHARED_COMPONENTS = 30
SHARED_SCORES = 2  # Enough for the scatter plot, and far too few to rebuild a face.
LEAST_SHARED_MEMBERS, LEAST_SHARED_GROUP = 100, 5


def save(population: Statistics, path: PathLike, statistics_only: bool = False) -> None:
    """Write one file. By default it can rebuild every member's face.

    With `statistics_only` it can't: it keeps 30 components, two scores a member, and no names.
    """
    if Path(path).suffix.lower() != ".npz":
        raise InputError(f"{path}: a population's name must end in .npz")
    means = [population.whole, *population.groups.values()]
    if statistics_only:
        _check_anonymous(population)
    header = {"format_version": FORMAT_VERSION, "groups": list(population.groups)}
    header |= {"names": [] if statistics_only else population.names, "credit": population.credit}
    header |= {"weighted": population.weighted}
    arrays: dict[str, Any] = {"header": np.array(json.dumps(header))}
    arrays |= {name: getattr(population, name) for name in ("face_frame", "face_mask", "unaligned")}
    for part in ("texture", "shape", "members"):
        arrays[part] = np.array([getattr(mean, part) for mean in means])
    kept = slice(SHARED_COMPONENTS if statistics_only else None)
    arrays["surrounds"] = population.surrounds[kept]
    for kind, pca in population.pcas.items():
        components = pca.components[kept]
        if kind in TEXTURE_KINDS:  # Their length is 1, so loading restores the scale.
            components = components / np.abs(components).max(axis=1, keepdims=True)
            components = (
                (127 * components).round().astype(np.int8)
                if statistics_only
                else components.astype(np.float16)
            )
        scores = pca.scores[:, :SHARED_SCORES] if statistics_only else pca.scores
        stored = vars(pca) | {
            "components": components,
            "deviations": pca.deviations[kept],
            "scores": scores,
        }
        arrays |= {f"{kind}_{name}": value for name, value in stored.items()}
    write = np.savez_compressed if statistics_only else np.savez
    with replacing(path) as scratch, scratch.open("wb") as file:
        write(file, allow_pickle=False, **arrays)


def read(path: Path) -> dict[str, Any]:
    """The fields of `Statistics`."""
    try:
        with path.open("rb") as file, np.load(file) as saved:
            archives.check_limits(saved.zip, str(path))
            header = json.loads(str(saved["header"]))
            if (version := header["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path}: format version {version} needs a newer facelab")
            parts = (saved[part] for part in ("texture", "shape", "members"))
            whole, *groups = (Mean(*mean) for mean in zip(*parts, strict=True))
            fields = {name: saved[name] for name in ("face_frame", "face_mask", "unaligned")}
            fields |= {
                "whole": whole,
                "surrounds": saved["surrounds"],
                "groups": dict(zip(map(str, header["groups"]), groups, strict=True)),
                "pcas": {kind: _pca(saved, kind) for kind in (*TEXTURE_KINDS, *SHAPE_KINDS)},
                "names": [str(name) for name in header["names"]],
                "weighted": bool(header["weighted"]),
                "credit": str(header["credit"]),
            }
            _check(Statistics(**fields))
            return fields
    except InputError:
        raise
    except Exception as error:  # numpy and zipfile raise many unrelated types on a damaged file.
        cause = getattr(error, "strerror", None) or "not a population, or a damaged one"
        raise InputError(f"{path}: {cause}") from error


def _check_anonymous(population: Statistics) -> None:
    """Means can be subtracted from each other, so each combination of groups must be large."""
    memberships = [mean.members for mean in (population.whole, *population.groups.values())]
    fewest = np.unique(memberships, axis=1, return_counts=True)[1].min()
    if len(population) < LEAST_SHARED_MEMBERS or fewest < LEAST_SHARED_GROUP or population.weighted:
        raise InputError(
            f"statistics hide no one among fewer than {LEAST_SHARED_MEMBERS} photos, with weights, "
            f"or where fewer than {LEAST_SHARED_GROUP} have just the same groups"
        )


def _pca(saved: Any, kind: str) -> Pca:
    mean, components = saved[f"{kind}_mean"], saved[f"{kind}_components"]
    components = components.astype(mean.dtype)
    components /= np.sqrt(np.einsum("ij,ij->i", components, components))[:, None]
    total = float(saved[f"{kind}_total_variance"])
    return Pca(mean, components, saved[f"{kind}_deviations"], total, saved[f"{kind}_scores"])


def _check(population: Statistics) -> None:
    shape, pictures = population.whole.shape, (population.whole.texture, population.unaligned)
    lengths = {
        "colour": 3 * int(population.face_mask.sum()),
        "classic": population.unaligned.size // 3,
    }
    lengths |= {"procrustes": shape.size, "raw": shape.size + 8}
    sound = shape.shape[1:] == (2,) and bool(np.isfinite(shape).all())
    sound = sound and all(p.dtype == np.uint8 and p.shape[2:] == (3,) for p in pictures)
    sound = sound and len(population.surrounds) == len(population.pcas["colour"].deviations)
    for kind, pca in population.pcas.items():
        sound = sound and pca.components.shape == (len(pca.deviations), lengths[kind])
        sound = sound and len(pca.mean) == lengths[kind] and len(pca.scores) == len(population)
    if not sound:
        raise ValueError("the arrays don't fit each other")
