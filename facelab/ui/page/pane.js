// One photo in the point editor: an SVG whose units are the photo's own pixels.

import { make, update } from "./dom.js";
import { url } from "./server.js";

const GRAB_RADIUS = { mouse: 12, pen: 14, touch: 24 }; // Screen pixels.

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export class Pane {
  // `editor` hears of what the pointer does: grab, drop, click and redraw.
  constructor({ id, face, address, size, points }, editor) {
    Object.assign(this, { id, face, size, points, editor, drag: null, fingers: new Map() });
    // A point's coordinates name a pixel's centre.
    const place = { x: -0.5, y: -0.5, width: size[0], height: size[1], preserveAspectRatio: "none" };
    [this.lines, this.dots, this.caption] = [make("g"), make("g"), make("figcaption")];
    this.svg = make("svg", { tabindex: 0, role: "application" }, make("image", { href: url(address), ...place }), this.lines, this.dots);
    this.node = make("figure", {}, this.svg, this.caption);
    if (points.length > 10) this.frame(points, 1.25);
    else this.showWhole();
    this.svg.onpointerdown = (event) => this.down(event);
    this.svg.onpointermove = (event) => this.moved(event);
    this.svg.onpointerup = this.svg.onpointercancel = (event) => this.up(event);
    this.svg.addEventListener("wheel", (event) => this.scrolled(event), { passive: false });
    new ResizeObserver(() => this.svg.isConnected && editor.redraw()).observe(this.svg);
  }

  get unitsAPixel() {
    return this.view.side / (Math.min(this.svg.clientWidth, this.svg.clientHeight) || 400);
  }

  showWhole() {
    this.frame([[0, 0], this.size], 1.02);
  }

  frame(points, margin) {
    const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    this.view = { x: (left + right) / 2, y: (top + bottom) / 2, side: margin * Math.max(right - left, bottom - top, 8) };
  }

  zoom(factor, [x, y] = [this.view.x, this.view.y]) {
    const side = Math.min(Math.max(this.view.side / factor, 8), 3 * Math.max(...this.size));
    const ratio = side / this.view.side;
    this.view = { side, x: x + (this.view.x - x) * ratio, y: y + (this.view.y - y) * ratio };
  }

  // `kindOf` gives a point's class, which is "unused" for one that is deleted.
  draw(lines, kindOf) {
    const [{ x, y, side }, unit] = [this.view, this.unitsAPixel];
    const radius = Math.min(3.2, side / unit / 110); // Large dots would bury a small picture.
    update(this.svg, { viewBox: `${x - side / 2} ${y - side / 2} ${side} ${side}` });
    this.lines.replaceChildren(...lines.map(({ colour, points }) => {
      const kept = points.filter((index) => kindOf(index) !== "unused").map((index) => this.points[index]);
      return make("path", { d: kept.length > 0 && `M${kept.join("L")}`, stroke: `rgb(${colour})` });
    }));
    // The circles are reused: a touch would end with the element that it began on.
    while (this.dots.children.length > this.points.length) this.dots.lastChild.remove();
    this.points.forEach(([cx, cy], index) => {
      const kind = kindOf(index);
      const dot = this.dots.children[index] ?? this.dots.appendChild(make("circle"));
      update(dot, { cx, cy, r: (["selected", "unplaced"].includes(kind) ? 6 : radius) * unit, class: kind });
    });
  }

  at([x, y]) {
    const point = new DOMPoint(x, y).matrixTransform(this.svg.getScreenCTM().inverse());
    return [point.x, point.y];
  }

  down(event) {
    if (event.button !== 0) return;
    const screen = [event.clientX, event.clientY];
    this.svg.setPointerCapture(event.pointerId);
    this.svg.focus({ preventScroll: true });
    this.fingers.set(event.pointerId, screen);
    if (this.fingers.size > 1) {
      if (this.drag?.start) this.points[this.drag.index] = this.drag.start; // It began a pinch.
      this.drag = null;
    } else {
      const [place, reach] = [this.at(screen), (GRAB_RADIUS[event.pointerType] ?? 12) * this.unitsAPixel];
      const index = this.editor.grab(this, this.points.map((point) => distance(point, place) / reach));
      this.drag = { index, start: this.points[index], from: screen, moved: false };
    }
    this.editor.redraw();
  }

  moved(event) {
    const { drag, fingers } = this;
    if (!fingers.has(event.pointerId)) return;
    const [before, now] = [fingers.get(event.pointerId), [event.clientX, event.clientY]];
    if (drag && !drag.moved && distance(drag.from, now) < (drag.start ? 1 : 5)) return;
    if (drag) drag.moved = true;
    fingers.set(event.pointerId, now);
    const step = now.map((value, axis) => ((value - before[axis]) * this.unitsAPixel) / fingers.size);
    if (drag?.start) {
      this.points[drag.index] = this.points[drag.index].map((value, axis) => value + step[axis]);
    } else {
      this.view.x -= step[0];
      this.view.y -= step[1];
      const other = [...fingers.values()].find((place) => place !== now);
      const middle = other && this.at(now.map((value, axis) => (value + other[axis]) / 2));
      if (other) this.zoom((distance(now, other) + 1) / (distance(before, other) + 1), middle);
    }
    this.editor.redraw();
  }

  up(event) {
    const { drag } = this;
    if (!this.fingers.delete(event.pointerId)) return;
    this.drag = null;
    if (drag?.moved && drag.start) this.editor.drop(this, drag.index);
    else if (drag && !drag.moved && !drag.start && event.type === "pointerup") this.editor.click(this, this.at([event.clientX, event.clientY]));
    this.editor.redraw();
  }

  scrolled(event) {
    event.preventDefault();
    const factor = Math.exp((-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 40)) / 160);
    this.zoom(factor, this.at([event.clientX, event.clientY]));
    this.editor.redraw();
  }
}
