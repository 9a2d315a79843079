"""The layered style: one solid person in front of two backgrounds that fade.

The warp moves the points exactly, and the outlines only part of the way. The rest of the way, the
matte follows the mean of the two signed distances (Cohen-Or, Levin and Solomovici, 1998), and each
pixel takes its texture from the photos that have the person there. Hair and clothes do the same
within the person. All of that is decided on a coarse grid; only colours are sampled at full size.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import cv2
import numpy as np

from facelab.core.arrays import Floats, Image, size_of
from facelab.core.geometry import mixed, scaled_size, spread
from facelab.core.parallel import in_order
from facelab.ops import face_region, texture
from facelab.ops.filling import push_pull
from facelab.ops.lips import has_lips
from facelab.ops.morphing.layers import FAR, Layers, iris_centres, signed_distance
from facelab.ops.morphing.mouth import Mouth
from facelab.ops.morphing.transition import End, Transition
from facelab.warps.bands import Band, Bands
from facelab.warps.registration import half_step
from facelab.warps.smooth import SmoothWarp, on_grid

FACE_CELLS, MOST_CELLS = 72, 60_000
# In face sizes:
OUTLINE_PULL = 0.035  # Each photo's outline moves by at most this in each of the rounds.
OUTLINE_ROUNDS = 3
EDGE_WIDTHS, PART_EDGE_WIDTH = {"person": 0.014, "face": 0.04}, 0.07
SETTLING = 6  # What only an end's own photo has fades within the reciprocal of this.


class Layered(Transition):
    def __init__(self, first: End, second: End, meshed: Floats) -> None:
        super().__init__(first, second, meshed)
        face = max(2.7 * spread(self.points(0.5)[self.template.face]), 8)
        self.window, self.corner = face_region.window_around(self._extent(face), self.size)
        area = np.prod(size_of(first.image[self.window]))
        self.cell = max(round(face / FACE_CELLS), math.ceil(np.sqrt(area / MOST_CELLS)))
        self.unit = float(face / self.cell)
        self.layers = [Layers(end, self.window, self.cell, self.unit) for end in self.ends]
        size = size_of(self.layers[0].photo)
        self.warp = SmoothWarp(*self._followed_points(), size, self.cell)
        self.people, self.backgrounds = zip(*in_order(Layers.taken_apart, self.layers), strict=True)
        self._refine()

        shapes, self.mouth = [end.points - self.corner for end in self.ends], None
        if has_lips(self.template):
            self.mouth = Mouth([own.photo for own in self.layers], shapes, self.template, meshed)
        self.bands = Bands(self.warp.cells, self.cell)
        self.detail_box = texture.detail_box(min(face, 110 * self.cell))  # Within a band's margin.
        self.maps = self._halfway_maps()
        self.sharpening = 1.0
        self.sharpening = self._lost_detail()

    def frame(self, shape: float, colour: float) -> Image:
        if shape == colour and shape in (0, 1):
            return self.ends[int(shape)].image.copy()
        result = self._composite(shape, colour)
        # Stray hairs and soft edges belong to no layer. They fade as the outline leaves them.
        for side, (away, share) in enumerate([(shape, 1 - colour), (1 - shape, colour)]):
            if (share := share * max(0, 1 - away * self._settling)) > 0.002:
                own = result[self.window]
                cv2.addWeighted(own, 1, self._leftovers[side], share, 0, own, cv2.CV_8U)
        return result

    def cut_out(self, part: str, shape: float, colour: float) -> tuple[Image, Floats]:
        picture, opacity = self.ends[0].image.copy(), np.zeros(self.size[::-1], np.float32)
        for place, person, matte in self._person(shape, colour, part):
            picture[self.window][place], opacity[self.window][place] = (
                person,
                matte / np.float32(255),
            )
        return picture, opacity

    def _composite(self, shape: float, colour: float) -> Image:
        result = cv2.addWeighted(self.backgrounds[0], 1 - colour, self.backgrounds[1], colour, 0)
        behind = result[self.window]
        for place, person, matte in self._person(shape, colour):
            behind[place] = mixed(behind[place], person, matte)
        return result

    def _person(
        self, shape: float, colour: float, part: str = "person"
    ) -> Iterator[tuple[face_region.Window, Image, Image]]:
        """For each band of the window: its place, the person's colours, and that part's opacity."""
        places = self.warp.halfway_places(shape)
        maps = {name: on_grid(own, places) for name, own in self.maps.items()}
        travel = cv2.split(self.warp.travel(places))
        share, tint = self._shares(maps, shape, colour)
        # Mixing cancels detail, and so does sampling between pixels.
        resampled = min(1, SETTLING * min(max(shape, colour), 1 - min(shape, colour)))
        gain = texture.gain_of_mix(maps["detail"], share) * (1 + (self.sharpening - 1) * resampled)
        weights, extra = cv2.convertScaleAbs(share, alpha=255), texture.extra_detail(gain)
        outlines = on_grid(self._face_outlines, places) if part == "face" else maps["outlines"]
        edge = max(EDGE_WIDTHS[part] * self.unit, 0.3)
        matte = cv2.transform(outlines, np.array([[1 - shape, shape, edge / 2]]) * 255 / edge)
        mouth = self.mouth and self.mouth.patch(shape, colour)
        size, shown = size_of(self.ends[0].image[self.window]), matte > 0
        for band in filter(None, (whole.narrowed(shown) for whole in self.bands)):
            first, second = self._warped(band, travel, shape, cv2.COLOR_RGBA2RGB)
            mix = mixed(first, second, band.enlarged(weights))
            cv2.addWeighted(mix, 1, band.enlarged(tint), 2, -256, mix)
            if mouth:
                mouth.draw(mix, band.left, band.top)
            mix = texture.sharpened(mix, band.enlarged(extra), self.detail_box)
            opacity = cv2.convertScaleAbs(
                cv2.threshold(band.enlarged(matte), 0, 0, cv2.THRESH_TOZERO)[1]
            )
            place, inner = band.within(size)
            yield place, mix[inner], opacity[inner]

    def _shares(self, maps: dict[str, Floats], shape: float, colour: float) -> tuple[Floats, Image]:
        """The second photo's share of each cell, and half the colour to add, from 128."""
        edges = cv2.split(maps["edges"])
        hair, clothes = (
            np.clip(((1 - shape) * a + shape * b) / (PART_EDGE_WIDTH * self.unit) + 0.5, 0, 1)
            for a, b in zip(edges[:2], edges[2:], strict=True)
        )
        kinds, fitness = cv2.split(maps["kinds"]), []
        for inside, own_hair, own_clothes in zip(
            cv2.split(maps["inside"]), kinds[::2], kinds[1::2], strict=True
        ):
            agreement = (1 - np.abs(hair - own_hair)) * (
                1 - (1 - hair) * np.abs(clothes - own_clothes)
            )
            fitness.append(inside * (agreement * agreement + 0.01) + 1e-5)
        # A photo that has no share of the colour still lends its texture where only it has any.
        first, second = (1 - colour) * fitness[0], colour * fitness[1]
        lending = (
            np.maximum(fitness[1] - fitness[0], 0) * (1 - colour),
            np.maximum(fitness[0] - fitness[1], 0) * colour,
        )
        first, second = first + 0.1 * lending[1], second + 0.1 * lending[0]
        share = cv2.blur(second / (first + second), (3, 3))
        towards, back = colour * (1 - share)[..., None], (1 - colour) * share[..., None]
        tint = towards * maps["first_tint"] - back * maps["second_tint"]
        return share, cv2.convertScaleAbs(tint, alpha=0.5, beta=128)

    def _warped(
        self, band: Band, travel: Sequence[Floats], shape: float, conversion: int
    ) -> tuple[Image, Image]:
        """A band of both people in that shape."""
        across, down = map(band.enlarged, travel)
        columns, rows = band.pixels

        def sampled(person: Image, way: float) -> Image:
            x, y = cv2.scaleAdd(across, way, columns), cv2.addWeighted(down, way, rows, 1, band.top)
            picture = cv2.remap(person, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
            return cv2.cvtColor(picture, conversion)

        return sampled(self.people[0], -shape), sampled(self.people[1], 1 - shape)

    def _extent(self, face: float) -> Floats:
        """Points around both people."""
        found = [end.person.extent() for end in self.ends if end.person]
        every = np.vstack([*found, *(end.points[self.meshed] for end in self.ends)])
        return np.array([every.min(axis=0) - face / 3, every.max(axis=0) + face / 3])

    def _followed_points(self) -> tuple[Floats, Floats]:
        """The mouth's own mesh moves the lips' inner edges. Irises are lined up too."""
        followed = self.meshed.copy()
        if has_lips(self.template):
            outer = self.template.regions["mouth"][0]
            followed[[n for n in self.template.indices("inner_mouth") if n not in outer]] = False
        irises = [iris_centres(end) for end in self.ends]
        seen = np.isfinite(irises[0] + irises[1]).all(axis=1)
        start, end = (
            np.vstack([own.points[followed], found[seen]]) - self.corner
            for own, found in zip(self.ends, irises, strict=True)
        )
        return start, end

    def _refine(self) -> None:
        unit, warp = self.unit, self.warp
        for _ in range(OUTLINE_ROUNDS):
            start, end = (
                np.tanh(own / (0.25 * unit))[..., None] * unit for own in self._both("outline")
            )
            warp.refine(half_step(start, end, 0.22 * unit, 8, OUTLINE_PULL * unit), 0.16 * unit)
        for window in (0.12, 0.08, 0.05, 0.04):
            sigma, wide = 0.3 * window * unit, (2 * round(0.15 * unit) + 1,) * 2
            first, second = (cv2.GaussianBlur(own, (0, 0), sigma) for own in self._both("features"))
            # What only one photo has, such as glasses, has nothing to line up with.
            amounts = [cv2.blur(own, wide) for own in (first, second)]
            shared = np.clip(2.5 * cv2.min(*amounts) / (cv2.max(*amounts) + 0.01) - 0.3, 0, 1)
            step = half_step(
                first * shared, second * shared, window * unit, 10 / unit**2, 0.02 * unit
            )
            warp.refine(step, 0.09 * unit)

    def _both(self, name: str) -> tuple[Floats, Floats]:
        """A map of each photo's layers, in the halfway shape."""
        first, second = (
            self.warp.at_halfway(getattr(own, name), n) for n, own in enumerate(self.layers)
        )
        return first, second

    def _halfway_maps(self) -> dict[str, Floats]:
        kinds, inside, cells = self._both("kinds"), self._both("inside"), self.warp.cells
        edges = [
            signed_distance(kind, cells, FAR * self.unit)
            for own in kinds
            for kind in cv2.split(own)
        ]
        shares = [np.dstack([own, (1 - own.sum(axis=2)).clip(0)]) for own in kinds]
        first, second = map(self._part_colours, self._both("small"), shares, inside)
        steps = [
            np.zeros_like(self.layers[0].small) if a is None or b is None else b - a
            for a, b in zip(first, second, strict=True)
        ]
        tints = [sum(own[..., n, None] * step for n, step in enumerate(steps)) for own in shares]
        travel, moments = cv2.split(self.warp.travel(self.warp.grid)), []
        for band in self.bands:
            greys = self._warped(band, travel, 0.5, cv2.COLOR_RGBA2GRAY)
            moments.append(band.reduced(texture.detail_products(*greys, self.detail_box)))
        return {
            "outlines": np.dstack(self._both("outline")),
            "inside": np.dstack(inside),
            "kinds": np.dstack(kinds),
            "edges": np.dstack(edges),
            "first_tint": np.asarray(tints[0]),
            "second_tint": np.asarray(tints[1]),
            "detail": texture.detail_moments(np.vstack(moments), round(0.08 * self.unit)),
        }

    def _part_colours(self, picture: Floats, shares: Floats, inside: Floats) -> list[Floats | None]:
        """The broad colours of hair, clothes and skin, spread over the whole grid."""
        coarse = scaled_size(self.warp.cells, min(1, 20 / self.unit))
        small, colours = cv2.resize(picture, coarse, interpolation=cv2.INTER_AREA), []
        for share in cv2.split(shares):
            known = cv2.resize(share * inside, coarse, interpolation=cv2.INTER_AREA) > 0.8
            spread_out = cv2.GaussianBlur(push_pull(small, known.astype(np.float32)), (0, 0), 1.5)
            colours.append(cv2.resize(spread_out, self.warp.cells) if known.any() else None)
        return colours

    def _lost_detail(self) -> float:
        """What the midway face's detail must be multiplied by, to match the ends'."""
        pictures = [*(end.image for end in self.ends), self._composite(0.5, 0.5)]
        first, second, midway = (
            texture.face_detail(picture, self.points(amount), self.template)
            for picture, amount in zip(pictures, (0, 1, 0.5), strict=True)
        )
        return float(np.clip((first + second + 1e-3) / (2 * midway + 1e-3), 1, 1.5))

    @cached_property
    def _settling(self) -> float:
        """Nothing fades between photos that differ in nothing but their colours."""
        first, second = cv2.split(self.maps["outlines"])
        apart = np.abs(first - second)[np.abs(first) < 2].mean() if (np.abs(first) < 2).any() else 0
        return min(SETTLING, 100 * float(np.abs(self.warp.field).max() + apart) / self.unit)

    @cached_property
    def _leftovers(self) -> list[Floats]:
        """What each photo has beyond its layers."""
        return [
            cv2.subtract(
                end.image[self.window], self._composite(side, side)[self.window], dtype=cv2.CV_16S
            )
            for side, end in enumerate(self.ends)
        ]

    @cached_property
    def _face_outlines(self) -> Floats:
        return np.dstack(self._both("face_outline"))
