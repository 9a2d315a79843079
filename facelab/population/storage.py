"""A population as one `.npz` file, without pickles."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core import options
from facelab.core.arrays import size_of
from facelab.core.errors import InputError
from facelab.core.template import Template, template_for
from facelab.core.version import __version__
from facelab.io import archives
from facelab.io.files import PathLike, as_path, replacing
from facelab.population.layout import Layout
from facelab.population.pca import Pca
from facelab.population.spaces import SPACES, TextureSpace
from facelab.population.statistics import Mean, Statistics

FORMAT_VERSION = 2
COMPACT_COMPONENTS = 30
COMPACT_SCORES = 2  # Enough for the scatter plot.

_STEPPED = ("texture", "colour_components")

COMPACT = options.Flag(
    "compact", False, "Keep only 30 components, and no names. It still shows its members' faces."
)


def save(population: Statistics, path: PathLike, *, compact: bool = COMPACT.default) -> None:
    """Write one file. Share it only as you would the photos, since it shows its members' faces.

    Parameters
    ----------
    path : path
        Ends in .npz.
    compact : bool
        Keep only 30 components, two scores a member, and no names. That is smaller, but not
        anonymous: a small group's mean is a portrait, and an unusual photo gets its own component.
    """
    if as_path(path).suffix.lower() != ".npz":
        raise InputError(f"{path}: a population's name must end in .npz")
    means, layout = [population.whole, *population.groups.values()], population.layout
    header = {"format_version": FORMAT_VERSION, "groups": list(population.groups)}
    header |= {"names": [] if compact else population.names, "credit": population.credit}
    header |= {"weighted": population.weighted, "template": population.template.to_entry()}
    header |= {"facelab": __version__, "ignored": layout.ignored}
    arrays: dict[str, Any] = {"header": np.array(json.dumps(header))}
    arrays |= {"face_frame": layout.face_frame, "face_mask": layout.face_mask}
    arrays["unaligned"] = population.unaligned
    for part in ("texture", "shape", "members"):
        arrays[part] = np.array([getattr(mean, part) for mean in means])
    if population.whole.detailed is not None:
        # Detail is grey, so as differences between its channels it compresses to a third.
        detail = np.array([mean.picture() - mean.texture for mean in means]).transpose(3, 0, 1, 2)
        arrays["detail"] = np.diff(detail, axis=0, prepend=np.uint8(0))
        arrays["amplitudes"] = np.array([mean.amplitudes for mean in means], np.float16)
    kept = slice(COMPACT_COMPONENTS if compact else None)
    arrays["surrounds"] = population.surrounds[kept]
    for kind, pca in population.pcas.items():
        components = pca.components[kept]
        if issubclass(SPACES[kind], TextureSpace):
            # Their length is 1, so loading restores the scale.
            components = components / np.abs(components).max(axis=1, keepdims=True)
            components = (
                (127 * components).round().astype(np.int8)
                if compact
                else components.astype(np.float16)
            )
        scores = pca.scores[:, :COMPACT_SCORES] if compact else pca.scores
        stored = vars(pca) | {
            "components": components,
            "deviations": pca.deviations[kept],
            "scores": scores,
        }
        arrays |= {f"{kind}_{name}": value for name, value in stored.items()}
    if compact:  # Differences between neighbouring pixels compress far better than pixels.
        for name in _STEPPED:
            arrays[f"{name}_steps"] = _steps(arrays.pop(name))
    write = np.savez_compressed if compact else np.savez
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
            parts = [_array(saved, part) for part in ("texture", "shape", "members")]
            if "detail" in saved:  # Both sums wrap around.
                detail = saved["detail"].cumsum(axis=0, dtype=np.uint8).transpose(1, 2, 3, 0)
                parts += [parts[0] + detail, saved["amplitudes"].astype(np.float32)]
            whole, *groups = (Mean(*mean) for mean in zip(*parts, strict=True))
            pcas = {kind: _pca(saved, kind) for kind in SPACES}
            recorded = Template.from_entry(header["template"]) if "template" in header else None
            width, height = (pcas["raw"].mean[-4:-2].round().astype(int) + 1).tolist()  # A corner.
            frames = (
                size_of(whole.texture),
                (width, height),
                saved["face_frame"],
                saved["face_mask"],
            )
            fields = {
                "layout": Layout(
                    template_for(whole.shape, recorded),
                    whole.shape,
                    *frames,
                    tuple(header.get("ignored", ())),
                    max(size_of(saved["unaligned"])),
                ),
                "name": path.stem.removeprefix("population-"),
                "unaligned": saved["unaligned"],
                "whole": whole,
                "surrounds": saved["surrounds"],
                "groups": dict(zip(map(str, header["groups"]), groups, strict=True)),
                "pcas": pcas,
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


def _steps(levels: Any) -> Any:
    """Each 8-bit pixel less the one before it, wrapping around."""
    pixels = levels.reshape(-1, 3)
    return np.diff(pixels, axis=0, prepend=levels.dtype.type(0)).reshape(levels.shape)


def _array(saved: Any, name: str) -> Any:
    if name in saved:
        return saved[name]
    steps = saved[f"{name}_steps"]
    return steps.reshape(-1, 3).cumsum(axis=0, dtype=steps.dtype).reshape(steps.shape)


def _pca(saved: Any, kind: str) -> Pca:
    mean, components = saved[f"{kind}_mean"], _array(saved, f"{kind}_components")
    components = components.astype(mean.dtype)
    components /= np.sqrt(np.einsum("ij,ij->i", components, components))[:, None]
    total = float(saved[f"{kind}_total_variance"])
    return Pca(mean, components, saved[f"{kind}_deviations"], total, saved[f"{kind}_scores"])


def _check(population: Statistics) -> None:
    shape, pictures = population.whole.shape, (population.whole.texture, population.unaligned)
    lengths = {name: space.length(population.layout) for name, space in SPACES.items()}
    sound = shape.shape[1:] == (2,) and bool(np.isfinite(shape).all())
    sound = sound and all(p.dtype == np.uint8 and p.shape[2:] == (3,) for p in pictures)
    sound = sound and len(population.surrounds) == len(population.pcas["colour"].deviations)
    for kind, pca in population.pcas.items():
        sound = sound and pca.components.shape == (len(pca.deviations), lengths[kind])
        sound = sound and len(pca.mean) == lengths[kind] and len(pca.scores) == len(population)
    if not sound:
        raise ValueError("the arrays don't fit each other")
