// The point editor. Gradio runs this once, and provides `element`, `props`, `trigger` and `watch`.
// Each photo is an SVG whose units are the photo's own pixels, however small its preview is.

const ADDED = -1;
const GRAB_RADIUS = { mouse: 12, pen: 14, touch: 24 }; // Screen pixels.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP = "Drag a point to move it, or the photo to pan. Scroll or pinch to zoom. " +
  "Arrow keys nudge by a pixel, or by ten with Shift; [ and ] select the next point.";

let data, origins, shapes, panes, buttons, hint, sendTimer;
let history = [], selected = null, adding = false, unplaced = new Set();

function make(tag, attributes, parent) {
  const node = ["svg", "image", "path", "g", "circle"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return parent.appendChild(node);
}

function load() {
  const root = element.querySelector(".editor");
  root.replaceChildren();
  data = props.value && JSON.parse(JSON.stringify(props.value));
  if (!data?.photos?.length) {
    make("p", {}, root).textContent = "The photos appear here once you have added them.";
    return;
  }
  origins = data.origins;
  shapes = data.photos.map((photo) => photo.points);
  [history, selected, adding, unplaced] = [[], null, origins.length === 0, new Set()];

  const bar = make("div", { class: "tools", role: "toolbar" }, root);
  const actions = {
    "Add pairs": () => ([adding, unplaced] = [!adding, new Set()]),
    "Delete pair": remove,
    Undo: undo,
    Reset: reset,
    "Zoom in": () => panes.forEach((pane) => zoom(pane, 1.6, focusOf(pane))),
    "Zoom out": () => panes.forEach((pane) => zoom(pane, 1 / 1.6, focusOf(pane))),
    "Whole photo": () => panes.forEach((pane) => frame(pane, [[0, 0], pane.size], 1.02)),
  };
  buttons = {};
  for (const [name, action] of Object.entries(actions)) {
    buttons[name] = make("button", { type: "button" }, bar);
    buttons[name].textContent = name;
    buttons[name].onclick = () => {
      action();
      draw();
      if (selected) panes[selected.photo].svg.focus({ preventScroll: true });
    };
  }
  hint = make("p", { role: "status" }, root);
  const row = make("div", { class: "panes" }, root);
  panes = data.photos.map((photo, number) => makePane(photo, number, row));
  root.onkeydown = onKey;
  draw();
}

function makePane(photo, number, row) {
  const svg = make("svg", { tabindex: 0, role: "application", "aria-label": photo.label }, row);
  const [width, height] = photo.size;
  // A point's coordinates name a pixel's centre.
  make("image", { href: photo.url, x: -0.5, y: -0.5, width, height, preserveAspectRatio: "none" }, svg);
  const pane = { number, svg, size: photo.size, lines: make("path", {}, svg), dots: make("g", {}, svg) };
  if (photo.original.length > 2) frame(pane, photo.points.concat(photo.original), 1.25);
  else frame(pane, [[0, 0], photo.size], 1.02);
  listen(pane);
  new ResizeObserver(() => svg.isConnected && draw()).observe(svg);
  return pane;
}

function frame(pane, points, margin) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  pane.view = { x: (left + right) / 2, y: (top + bottom) / 2, side: margin * Math.max(right - left, bottom - top, 8) };
}

function focusOf(pane) {
  return selected ? shapes[pane.number][selected.index] : [pane.view.x, pane.view.y];
}

function zoom({ view, size }, factor, [x, y]) {
  const side = Math.min(Math.max(view.side / factor, 8), 3 * Math.max(...size));
  const ratio = side / view.side;
  Object.assign(view, { side, x: x + (view.x - x) * ratio, y: y + (view.y - y) * ratio });
}

function unitsAPixel(pane) {
  return pane.view.side / (Math.min(pane.svg.clientWidth, pane.svg.clientHeight) || 400);
}

function draw() {
  const placeOf = new Map(origins.map((origin, index) => [origin, index]));
  for (const pane of panes) {
    const { x, y, side } = pane.view, points = shapes[pane.number];
    pane.svg.setAttribute("viewBox", `${x - side / 2} ${y - side / 2} ${side} ${side}`);
    const lines = data.lines.map((line) => line.filter((n) => placeOf.has(n)).map((n) => points[placeOf.get(n)]));
    pane.lines.setAttribute("d", lines.filter((line) => line.length).map((line) => `M${line.join("L")}`).join(""));
    // The circles are reused: a touch would end with the element that it began on.
    while (pane.dots.children.length > points.length) pane.dots.lastChild.remove();
    points.forEach(([cx, cy], index) => {
      const dot = pane.dots.children[index] ?? make("circle", {}, pane.dots);
      const chosen = index === selected?.index;
      const kind = !chosen ? (origins[index] === ADDED ? "added" : "") : unplaced.has(pane.number) ? "unplaced" : "selected";
      const look = { cx, cy, r: (chosen ? 6 : 3.2) * unitsAPixel(pane), class: kind };
      for (const [name, value] of Object.entries(look)) dot.setAttribute(name, value);
    });
  }
  buttons["Add pairs"].setAttribute("aria-pressed", adding);
  buttons["Delete pair"].disabled = !selected;
  buttons.Undo.disabled = history.length === 0;
  hint.textContent = unplaced.size ? "Now click the matching place in the other photo."
    : adding ? "Click a feature in one photo, then the same feature in the other." : HELP;
}

function listen(pane) {
  const { svg } = pane, fingers = new Map();
  let drag = null;
  const at = ([x, y]) => {
    const point = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM().inverse());
    return [point.x, point.y];
  };
  const screenOf = (event) => [event.clientX, event.clientY];

  svg.onpointerdown = (event) => {
    if (event.button !== 0) return;
    svg.setPointerCapture(event.pointerId);
    svg.focus({ preventScroll: true });
    fingers.set(event.pointerId, screenOf(event));
    if (fingers.size > 1) {
      if (drag?.moved && drag.index !== null) undo(); // It was the start of a pinch.
      drag = null;
      return;
    }
    const reach = (GRAB_RADIUS[event.pointerType] ?? 12) * unitsAPixel(pane) * (adding ? 0.4 : 1);
    const index = unplaced.has(pane.number) ? null : nearest(pane.number, at(screenOf(event)), reach);
    if (index !== null) [selected, unplaced] = [{ photo: pane.number, index }, new Set()];
    drag = { index, from: screenOf(event), moved: false };
    draw();
  };

  svg.onpointermove = (event) => {
    if (!fingers.has(event.pointerId)) return;
    const [before, now] = [fingers.get(event.pointerId), screenOf(event)];
    if (drag && !drag.moved) {
      if (distance(drag.from, now) < (drag.index === null ? 5 : 1)) return;
      drag.moved = true;
      if (drag.index !== null) remember();
    }
    fingers.set(event.pointerId, now);
    const step = now.map((value, axis) => (value - before[axis]) * unitsAPixel(pane) / fingers.size);
    if (drag && drag.index !== null) {
      shift(step);
    } else {
      pane.view.x -= step[0];
      pane.view.y -= step[1];
      const other = [...fingers.values()].find((place) => place !== now);
      if (other) {
        const middle = at(now.map((value, axis) => (value + other[axis]) / 2));
        zoom(pane, (distance(now, other) + 1) / (distance(before, other) + 1), middle);
      }
    }
    draw();
  };

  svg.onpointerup = svg.onpointercancel = (event) => {
    if (!fingers.delete(event.pointerId)) return;
    if (drag?.moved && drag.index !== null) send();
    if (drag && !drag.moved && drag.index === null && event.type === "pointerup") {
      if (adding) place(pane.number, at(screenOf(event)));
      else selected = null;
    }
    drag = null;
    draw();
  };

  // Until the photo is clicked, the wheel scrolls the page.
  svg.addEventListener("wheel", (event) => {
    if (document.activeElement !== svg && !event.ctrlKey) return;
    event.preventDefault();
    zoom(pane, Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 40) / 160), at(screenOf(event)));
    draw();
  }, { passive: false });
}

function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

function nearest(photo, place, reach) {
  const distances = shapes[photo].map((point) => distance(point, place));
  const least = Math.min(...distances);
  return distances.length && least <= reach ? distances.indexOf(least) : null;
}

// A new point gets a guessed twin in every other photo, which the next click there puts right.
function place(photo, point) {
  if (unplaced.delete(photo)) {
    shapes[photo][selected.index] = point;
    selected.photo = photo;
  } else {
    remember();
    const neighbour = nearest(photo, point, Infinity);
    const twins = shapes.map((shape, other) => {
      const ratio = panes[other].view.side / panes[photo].view.side;
      const anchorOf = (n) => (neighbour === null ? [panes[n].view.x, panes[n].view.y] : shapes[n][neighbour]);
      return point.map((value, axis) => anchorOf(other)[axis] + (value - anchorOf(photo)[axis]) * ratio);
    });
    shapes.forEach((shape, other) => shape.push(twins[other]));
    selected = { photo, index: origins.push(ADDED) - 1 };
    unplaced = new Set(shapes.keys());
    unplaced.delete(photo);
  }
  send();
}

function shift([across, down]) {
  const point = shapes[selected.photo][selected.index];
  point[0] += across;
  point[1] += down;
}

function onKey(event) {
  if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) {
    undo();
  } else if (selected && event.key in ARROWS) {
    if (!event.repeat) remember();
    shift(ARROWS[event.key].map((value) => value * (event.shiftKey ? 10 : 1)));
    send();
  } else if (selected && ["Delete", "Backspace"].includes(event.key)) {
    remove();
  } else if (origins.length && ["[", "]"].includes(event.key)) {
    const photo = Math.max(0, panes.findIndex((pane) => pane.svg === document.activeElement));
    const index = (selected?.index ?? -1) + (event.key === "]" ? 1 : -1);
    [selected, unplaced] = [{ photo, index: (index + 2 * origins.length) % origins.length }, new Set()];
  } else {
    return;
  }
  event.preventDefault();
  draw();
}

function remember() {
  history.push(structuredClone([origins, shapes]));
}

function replace(state) {
  [origins, shapes] = state;
  unplaced = new Set();
  send();
}

function undo() {
  if (history.length === 0) return;
  if (history.at(-1)[0].length !== origins.length) selected = null;
  replace(history.pop());
}

function remove() {
  remember();
  const without = (list) => list.filter((_, index) => index !== selected.index);
  replace([without(origins), shapes.map(without)]);
  selected = null;
}

function reset() {
  remember();
  selected = null;
  const originals = structuredClone(data.photos.map((photo) => photo.original));
  replace([[...originals[0].keys()], originals]);
}

// A burst of nudges becomes one request.
function send() {
  clearTimeout(sendTimer);
  sendTimer = setTimeout(() => trigger("input", structuredClone({ revision: data.revision, origins, shapes })), 60);
}

watch("value", load);
load();
