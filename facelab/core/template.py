"""A scheme of points. Left and right are as seen in the picture."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from facelab.core.arrays import Floats, Indices, as_points
from facelab.core.errors import InputError
from facelab.core.geometry import apply, fit_similarity, spread

FORMAT_VERSION = 1
# How far points may lie from a template's mean shape, in units of its spread. 300-W's faces stay
# under 0.45, and other schemes pass 1.1.
MOST_MISFIT = 0.75

Series = tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Template:
    """A scheme of points: what each is called, and how they connect, mirror and align.

    Attributes
    ----------
    name : str
    names : tuple of str
        One for each point.
    lines : dict
        The indices along each line. A closed line ends on its first point.
    regions : dict
        Each region's outlines, as indices in order.
    mirror_pairs : tuple of (int, int)
        The points that swap places in a mirror.
    anchors : dict
        The points whose mean is "left_eye", "right_eye", "mouth" and "nose", those that align a
        face ("fit"), and those that belong to the face and not to the head around it ("face").
        "cheeks" and "upper_lids" bound the width-to-height ratio.
    ibug68 : tuple
        For each of 300-W's 68 points, the own points whose mean lies there. It may be empty.
    unused : tuple of int
        Points that morphs leave out of their mesh.
    shape : (N, 2) array or None
        The mean shape, upright.

    Examples
    --------
    >>> facelab.Template.load("ibug68").indices("left_eye")
    [36, 37, 38, 39, 40, 41]
    """

    name: str
    names: tuple[str, ...]
    lines: Mapping[str, Series] = field(default_factory=dict, hash=False)
    regions: Mapping[str, tuple[Series, ...]] = field(default_factory=dict, hash=False)
    mirror_pairs: tuple[Series, ...] = ()
    anchors: Mapping[str, Series] = field(default_factory=dict, hash=False)
    ibug68: tuple[Series, ...] = ()
    unused: Series = ()
    shape: Floats | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        outlines = [outline for region in self.regions.values() for outline in region]
        series = [*self.lines.values(), *outlines, *self.anchors.values(), *self.ibug68]
        paired = [index for pair in self.mirror_pairs for index in pair]
        for index in (*(i for own in series for i in own), *paired, *self.unused):
            if not 0 <= index < len(self):
                raise InputError(f"it has {len(self)} points, so there is no point {index}")
        faults = {
            "two points have one name": len(set(self.names)) < len(self),
            "a line, region or anchor has no points": not all(series),
            "a mirror pair must be two points that are in no other pair": (
                len(set(paired)) < len(paired) or any(len(p) != 2 for p in self.mirror_pairs)
            ),
            "ibug68 must have 68 entries": len(self.ibug68) not in (0, 68),
            "its shape must have each point": self.shape is not None
            and len(self.shape) != len(self),
        }
        if found := [fault for fault, present in faults.items() if present]:
            raise InputError(found[0])

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Template {self.name}: {len(self)} points, {len(self.lines)} lines>"

    @staticmethod
    def load(source: "str | os.PathLike[str] | Template") -> "Template":
        """A shipped template, or your own.

        Parameters
        ----------
        source : str or path
            "ibug68", "head100", "imm58" or "webmorph189"; a `.json` file as `save` writes it; or a
            `.tem` file, whose lines are taken.

        Returns
        -------
        Template

        Examples
        --------
        >>> len(facelab.Template.load("webmorph189").lines)
        44
        """
        if isinstance(source, Template):
            return source
        if isinstance(source, str) and source in shipped():
            return shipped()[source]
        from facelab.io.points import read_template  # The readers build on this module.

        return read_template(source)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the template as JSON, to edit or to `load` again."""
        from facelab.io.files import write_text

        entries = (f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in self.to_dict().items())
        write_text(path, "{\n" + ",\n".join(entries) + "\n}\n")

    def index(self, point: int | str) -> int:
        """Of one point, given by its name or its index."""
        if isinstance(point, str) and point in self.names:
            return self.names.index(point)
        if str(point).isdecimal() and int(point) < len(self):
            return int(point)
        raise InputError(f"the template {self.name} has no point {point!r}")

    def position(self, points: Floats, name: int | str) -> Floats:
        """Of one point, or the middle of an anchor or a region."""
        if isinstance(name, str) and name not in self.names and not name.isdecimal():
            return points[list(self.anchors.get(name) or self.indices(name))].mean(axis=0)
        return points[self.index(name)]

    @staticmethod
    def numbered(count: int) -> "Template":
        """Points of which nothing is known."""
        return Template(f"{count} points", tuple(map(str, range(count))))

    @staticmethod
    def guess(points: Floats) -> "Template":
        """The longest shipped template whose shape the first points have, with the rest added."""
        for known in sorted(shipped().values(), key=len, reverse=True):
            if len(known) <= len(points) and known.resembles(points[: len(known)]):
                return known.extended(len(points) - len(known))
        return Template.numbered(len(points))

    def resembles(self, points: Floats) -> bool:
        if self.shape is None:
            return False
        fit, misses = self.fit, apply(self.fit_onto(points, self.shape), points) - self.shape
        parts = (misses[fit], np.delete(misses, fit, axis=0))
        worst = max(np.sqrt((part**2).sum(axis=1).mean()) for part in parts if len(part))
        return bool(worst < MOST_MISFIT * spread(self.shape[fit]))

    def extended(self, count: int) -> "Template":
        """With `count` more points at its end, which don't take part in aligning a face."""
        if count == 0:
            return self
        added = (f"added_{index}" for index in range(len(self), len(self) + count))
        anchors = {"fit": tuple(self.fit), "face": tuple(self.face)} if len(self) else {}
        return replace(
            self,
            name=f"{self.name}+{count}",
            names=(*self.names, *added),
            anchors={**self.anchors, **anchors},
            shape=None,
        )

    def without(self, indices: Iterable[int]) -> "Template":
        """With those points left out of meshes. They keep their numbers, and still align."""
        return replace(self, unused=tuple(sorted({*self.unused, *indices})))

    def indices(self, name: str) -> list[int]:
        """The points of a region or a line, or the one point of that name."""
        if name in self.regions:
            return list(dict.fromkeys(i for outline in self.regions[name] for i in outline))
        if name in self.lines:
            return list(dict.fromkeys(self.lines[name]))
        if name in self.names:
            return [self.names.index(name)]
        regions = f"; its regions are {', '.join(self.regions)}" if self.regions else ""
        raise InputError(f"the template {self.name} has no point or region {name!r}{regions}")

    def select(self, points: Floats, name: str) -> Floats:
        """A region's or line's points `(K, 2)`, or a named point `(2,)`."""
        chosen = points[self.indices(name)]
        return chosen if name in self.regions or name in self.lines else chosen[0]

    def anchor(self, points: Floats, name: str) -> Floats:
        if name not in self.anchors:
            part = name.replace("_", " ")
            raise InputError(f"which of its {len(self)} points mark the {part} is unknown")
        return points[list(self.anchors[name])].mean(axis=0)

    def eyes(self, points: Floats) -> Floats:
        return np.array([self.anchor(points, eye) for eye in ("left_eye", "right_eye")])

    @property
    def has_eyes(self) -> bool:
        return {"left_eye", "right_eye"} <= self.anchors.keys()

    @property
    def has_tilt(self) -> bool:
        return self.has_eyes and "mouth" in self.anchors

    def tilt(self, points: Floats) -> float:
        """A face's clockwise tilt in radians.

        The eye line alone misleads in a turned head, so it is averaged with the eyes-to-mouth line.
        """
        left, right = self.eyes(points)
        across, down = right - left, self.anchor(points, "mouth") - (left + right) / 2
        return float(np.arctan2(across[1] - down[0], across[0] + down[1]))

    @cached_property
    def fit(self) -> list[int]:
        """The points that align a face."""
        return list(self.anchors.get("fit", range(len(self))))

    @cached_property
    def face(self) -> list[int]:
        """The points of the face, without those of the head around it."""
        return list(self.anchors.get("face", range(len(self))))

    def fit_onto(self, source: Floats, target: Floats) -> Floats:
        """The similarity that aligns one shape of this scheme with another."""
        return fit_similarity(source[self.fit], target[self.fit])

    @cached_property
    def twins(self) -> Indices:
        """In a mirrored picture, point i lies where point `twins[i]` went."""
        twins = np.arange(len(self))
        for first, second in self.mirror_pairs:
            twins[first], twins[second] = second, first
        return twins

    def as_ibug68(self, points: Floats) -> Floats:
        return self._ibug68_weights @ points

    @cached_property
    def _ibug68_weights(self) -> Floats:
        return np.array([np.bincount(own, minlength=len(self)) / len(own) for own in self.ibug68])

    def to_dict(self) -> dict[str, Any]:
        """As in a template's JSON file."""
        entries = {
            "format_version": FORMAT_VERSION,
            "name": self.name,
            "points": self.names,
            "lines": dict(self.lines),
            "regions": dict(self.regions),
            "mirror": self.mirror_pairs,
            "anchors": dict(self.anchors),
            "ibug68": self.ibug68,
            "unused": self.unused,
            "shape": None if self.shape is None else self.shape.tolist(),
        }
        return {name: value for name, value in entries.items() if value}

    def to_entry(self) -> str | dict[str, Any]:
        """For another file: a shipped template's name, or else all of it."""
        return self.name if shipped().get(self.name) == self else self.to_dict()

    @staticmethod
    def from_entry(entry: Any) -> "Template":
        """The reverse of `to_entry` and of `to_dict`."""
        if isinstance(entry, str):
            if entry not in shipped():
                raise InputError(f"the template {entry!r} needs a newer facelab")
            return shipped()[entry]
        try:
            if (version := entry.get("format_version", 1)) > FORMAT_VERSION:
                raise InputError(f"template format version {version} needs a newer facelab")
            if not all(isinstance(name, str) for name in entry["points"]):
                raise InputError("a template's 'points' are their names")
            return Template(
                str(entry.get("name", "own")),
                tuple(entry["points"]),
                {name: _series(line) for name, line in entry.get("lines", {}).items()},
                {name: _outlines(own) for name, own in entry.get("regions", {}).items()},
                tuple(map(_series, entry.get("mirror", ()))),
                {name: _series(own) for name, own in entry.get("anchors", {}).items()},
                tuple(map(_series, entry.get("ibug68", ()))),
                _series(entry.get("unused", ())),
                as_points(entry["shape"]) if "shape" in entry else None,
            )
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError("not a template: expected 'points', and lists of indices") from error


@cache
def shipped() -> dict[str, Template]:
    files = sorted(Path(__file__).with_name("templates").glob("*.json"))
    return {file.stem: Template.from_entry(json.loads(file.read_bytes())) for file in files}


def template_for(points: Floats, template: "Template | str | os.PathLike[str] | None") -> Template:
    """The given template, checked against the points, or else a guess."""
    if template is None:
        return Template.guess(points)
    if len(loaded := Template.load(template)) != len(points):
        raise InputError(f"there are {len(points)} points, but {loaded.name} has {len(loaded)}")
    return loaded


def shared_template(named: Sequence[tuple[str, Template]]) -> Template:
    """The template that most of the named photos have. All must have as many points."""
    first_name, first = named[0]
    for name, other in named:
        if len(other) != len(first):
            raise InputError(f"{name} has {len(other)} points, but {first_name} has {len(first)}")
    [(usual, _)] = Counter(template for _, template in named).most_common(1)
    return usual.without(index for _, template in named for index in template.unused)


def _series(indices: Any) -> Series:
    if not all(type(index) is int for index in indices):
        raise TypeError("indices are whole numbers")
    return tuple(indices)


def _outlines(region: Any) -> tuple[Series, ...]:
    """A region of one outline may be written as a plain list."""
    nested = all(isinstance(outline, list | tuple) for outline in region)
    return tuple(map(_series, region if nested else [region]))


IBUG68, HEAD100 = shipped()["ibug68"], shipped()["head100"]
