"""After any actions, the screen, the controls and the downloads agree with the library."""

import random
from functools import cache

import numpy as np
import pytest
from browsing import alike
from playwright.sync_api import expect

import facelab

TABS = ("68 landmarks", "Morph", "Average and transform")
SLIDERS = {"Morph": ("Shape", "Colour"), "Average and transform": ("Strength",)}


@cache
def predicted(path, model):
    return facelab.landmarks(path, model)[0].points


class Walk:
    """Acts on the page without waiting for its answers, and keeps its own account of the state."""

    def __init__(self, visitor, paths, seed):
        self.visitor, self.random, self.paths = visitor, random.Random(seed), paths
        self.order, self.ticked, self.shown = list(paths), set(paths), paths[0]
        self.tab, self.model = TABS[0], "accurate"
        self.values = {"Shape": 0.5, "Colour": 0.5, "Strength": 0.5}
        self.corrected, self.history = {}, {}

    def switch(self, tab=None):
        self.tab = tab or self.random.choice(TABS)
        self.visitor.open(self.tab)

    def show(self):
        self.shown = self.random.choice(self.order)
        self.visitor.show(self.shown.name)

    def tick(self):
        path = self.random.choice(self.order)
        self.ticked ^= {path}
        self.visitor.tick(path.name, path in self.ticked)

    def reorder(self):
        if place := self.order.index(self.shown):
            self.order.insert(place - 1, self.order.pop(place))
            self.visitor.press("Earlier")

    def upload_again(self):
        self.visitor.press("Remove")
        self.visitor.add(self.shown)
        self.order.remove(self.shown)
        self.order.append(self.shown)
        self.ticked.add(self.shown)
        self.corrected.pop(self.shown, None)
        self.history.pop(self.shown, None)

    def adjust(self):
        if self.tab not in SLIDERS:
            self.model = self.random.choice(["accurate", "fast"])
            return self.visitor.choose("Model", self.model)
        label = self.random.choice(SLIDERS[self.tab])
        for _ in range(3):
            self.values[label] = self.random.randrange(1, 10) / 10
            self.visitor.control(f"{label} slider").fill(str(self.values[label]))
        return None

    def correct(self):
        self.switch(TABS[0])
        self.visitor.edit()
        history = self.history.setdefault(self.shown, [])
        if history and self.random.random() < 0.5:
            self.visitor.press("Undo")
            self.corrected[self.shown] = history.pop()
        else:
            history.append(self.corrected.get(self.shown))
            points, index = self.points(self.shown, self.model).copy(), self.random.randrange(17)
            self.visitor.nudge(index, "Shift+ArrowRight")
            points[index, 0] += 10
            self.corrected[self.shown] = points
        self.visitor.press("Done")

    def reload(self):
        self.visitor.names()  # A command that is on its way would go with the page.
        self.visitor.page.reload()
        self.visitor.settle()

    def go_offline(self):
        self.visitor.settle()
        self.visitor.page.context.set_offline(True)
        try:
            self.tick()
            self.adjust()
        finally:
            self.visitor.page.context.set_offline(False)

    def points(self, path, model="accurate"):
        own = self.corrected.get(path)
        return predicted(path, model) if own is None else own

    def check(self):
        visitor, ticked = self.visitor, [path for path in self.order if path in self.ticked]
        assert visitor.names() == [path.name for path in self.order]
        assert visitor.names(ticked=True) == [path.name for path in ticked]
        for label in SLIDERS.get(self.tab, ()):
            expect(visitor.control(label)).to_have_value(str(self.values[label]))
        if self.tab == TABS[0]:
            expect(visitor.status).to_contain_text(self.shown.name)
            [face] = visitor.faces()
            assert np.allclose(face["points"], self.points(self.shown, self.model), atol=0.01)
            visibility = np.array(face.get("visibility", []))
            saved = facelab.Face(face["box"], points=face["points"], visibility=visibility)
            expected = facelab.draw_faces(self.shown, saved, 1200)
            assert alike(visitor.picture(), expected)
        elif self.tab == TABS[2]:
            visitor.edit()
            portrait = facelab.Portrait.open(self.shown, visitor.download("Save the points"))
            visitor.press("Done")
            self.check_picture(
                "Picture (PNG)", facelab.caricature(portrait, self.values["Strength"])
            )
        elif len(ticked) < 2:
            expect(visitor.status).to_have_text("Tick at least two photos in the tray.")
        else:
            folder = visitor.save_as("Points as .json (zip)")
            portraits = [facelab.Portrait.open(p, folder / f"{p.stem}.json") for p in ticked]
            for path, portrait in zip(ticked, portraits, strict=True):
                assert np.allclose(portrait.points[:68], self.points(path), atol=0.01)
            visitor.choose("Save as", "Midway face (PNG)")
            mix = facelab.Morph(portraits, style="classic").midway(
                self.values["Shape"], self.values["Colour"]
            )
            self.check_picture("Download", mix)

    def check_picture(self, label, expected):
        saved = facelab.read_image(self.visitor.download(label))
        assert np.abs(saved - expected.image.astype(int)).mean() < 0.1
        assert alike(self.visitor.picture(), saved)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_walk(visit, photos, seed):
    visitor, paths = visit(), [photos.a, photos.b, photos.c]
    visitor.tick("camera.png")
    visitor.names()
    visitor.press("Remove the ticked")
    visitor.add(*paths)
    visitor.open("Morph").unfold("Timing")
    visitor.enter("Frames", 2)
    visitor.unfold("Look")
    visitor.choose("Style", "classic")
    walk = Walk(visitor.open(TABS[0]), paths, seed)
    actions = [walk.show, walk.tick, walk.reorder, walk.upload_again, walk.correct, walk.adjust] * 3
    actions += [walk.adjust] * 4 + [walk.reload, walk.go_offline]
    walk.random.shuffle(actions)
    for step, action in enumerate(actions):
        action()
        if step % 2:
            walk.check()
            walk.switch()
