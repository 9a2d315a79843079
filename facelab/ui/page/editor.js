// The point editor. It is open while the setting "editor.photo" names a photo.
// An edit shows at once and goes to the server as a command, whose points then take its place.

import { arrange, button, make, update } from "./dom.js";
import { Pane } from "./pane.js";
import { Panel } from "./panel.js";
import { link } from "./server.js";
import { command, listen, set, state } from "./state.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP = matchMedia("(max-width: 900px)").matches ? "Drag a point, or the photo. Pinch to zoom."
  : "Drag a point, or the photo. Scroll to zoom. Arrow keys nudge by a pixel, or by ten with Shift; [ and ] select the next point.";

let data = null;
let panes = [];
let selected = null; // A pane, and a point's index.
let unplaced = null; // The pane in which the newest point is still a guess.
let adding = false;
let nudged = null; // The point that a held arrow key is moving.

const isOpen = () => Boolean(state.settings["editor.photo"]);
const close = () => set({ "editor.photo": null, "editor.face": null, "editor.point_format": null });
const edit = (how, details = {}) => command("edit", { edit: how, ...details });

const editor = {
  redraw,
  grab(pane, distances) {
    const usable = distances.map((own, index) => (data.unused.includes(index) ? Infinity : own));
    const least = Math.min(...usable);
    if (pane === unplaced || least > (adding ? 0.4 : 1)) return null;
    [selected, unplaced] = [{ pane, index: usable.indexOf(least) }, null];
    return selected.index;
  },
  drop: (pane, index) => edit("move", { photo: pane.id, index, to: pane.points[index] }),
  click(pane, place) {
    if (pane === unplaced) {
      pane.points[selected.index] = place;
      [selected.pane, unplaced] = [pane, null];
      editor.drop(pane, selected.index);
    } else if (adding) {
      for (const own of panes) own.points.push(own === pane ? place : [own.view.x, own.view.y]);
      [selected, unplaced] = [{ pane, index: pane.points.length - 1 }, panes.find((own) => own !== pane)];
      edit("add", { photo: pane.id, to: place });
    } else {
      selected = null;
    }
  },
};

function zoom(factor) {
  for (const pane of panes) pane.zoom(factor, selected ? pane.points[selected.index] : undefined);
}

function remove() {
  edit("delete", { index: selected.index });
  [selected, unplaced] = [null, null];
}

function goBack(how) {
  unplaced = null;
  edit(how);
}

const tools = Object.fromEntries(Object.entries({
  "Add pairs": () => ([adding, unplaced] = [!adding, null]),
  "Delete pair": remove,
  Undo: () => goBack("undo"),
  Reset: () => goBack("reset"),
  "Zoom in": () => zoom(1.6),
  "Zoom out": () => zoom(1 / 1.6),
  "Whole photo": () => panes.forEach((pane) => pane.showWhole()),
}).map(([label, use]) => [label, button(label, () => {
  use();
  redraw();
  (selected?.pane ?? panes[0])?.svg.focus({ preventScroll: true });
})]));
const [hint, row] = [make("p", { class: "remark", role: "status" }), make("div", { class: "panes" })];

function redraw() {
  if (!data) return;
  for (const pane of panes) {
    pane.draw(data.lines, (index) => {
      if (data.unused.includes(index)) return "unused";
      if (index === selected?.index) return pane === unplaced ? "unplaced" : "selected";
      return index >= data.placed ? "added" : "";
    });
  }
  const isPair = panes.length > 1;
  update(tools["Add pairs"], { "aria-pressed": `${adding}`, hidden: !isPair });
  update(tools["Delete pair"], { disabled: !selected, hidden: !isPair });
  update(tools.Undo, { disabled: !data.can_undo && !state.queued });
  const name = selected && data.names[selected.index];
  hint.textContent = unplaced ? "Now click the matching place in the other photo."
    : adding ? "Click a feature in one photo, then the same feature in the other."
    : name ? `Point ${selected.index}: ${name.replaceAll("_", " ")}.` : HELP;
}

function load(blocks, problem) {
  data = blocks?.[0];
  const before = panes;
  panes = (data?.panes ?? []).map((own) => {
    const pane = before.find(({ id, face }) => id === own.id && face === own.face) ?? new Pane(own, editor);
    // The point under the visitor's hand stays where it is.
    const held = pane.drag?.start ? pane.drag.index : nudged?.pane === pane ? nudged.index : null;
    pane.points = own.points.map((point, index) => (index === held ? pane.points[index] : point));
    update(pane.svg, { "aria-label": own.label });
    pane.caption.textContent = own.label;
    return pane;
  });
  if (panes.some((pane) => !before.includes(pane))) [selected, unplaced, adding] = [null, null, data.placed === 0];
  if (!data || selected?.index >= data.names.length) [selected, unplaced] = [null, null];
  arrange(row, data ? panes.map((pane) => pane.node) : problem ? [make("p", { class: "status problem" }, problem)] : []);
  redraw();
}

function endNudge() {
  if (nudged) editor.drop(nudged.pane, nudged.index);
  nudged = null;
}

function onKey(event) {
  if (event.target.matches("select") || !data) return;
  if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) {
    goBack("undo");
  } else if (selected && event.key in ARROWS) {
    const { pane, index } = (nudged = selected);
    pane.points[index] = pane.points[index].map((value, axis) => value + ARROWS[event.key][axis] * (event.shiftKey ? 10 : 1));
  } else if (selected && panes.length > 1 && ["Delete", "Backspace"].includes(event.key)) {
    remove();
  } else if (data.names.length > data.unused.length && ["[", "]"].includes(event.key)) {
    const used = [...data.names.keys()].filter((index) => !data.unused.includes(index));
    const place = selected ? used.indexOf(selected.index) + (event.key === "]" ? 1 : -1) : 0;
    const pane = panes.find(({ svg }) => svg === document.activeElement) ?? panes[0];
    [selected, unplaced] = [{ pane, index: used.at(place % used.length) }, null];
  } else {
    return;
  }
  event.preventDefault();
  redraw();
}

export function mountEditor(parent) {
  const tab = () => state.tab;
  const points = new Panel("editor", tab, { wanted: isOpen, draws: false });
  const others = ["order", "saving"].map((name) => new Panel(name, tab, { wanted: isOpen }));
  const trouble = make("p", { class: "status problem", role: "alert" });
  const follows = make("img", { alt: "The result, as it follows the points" });
  const dialog = make("dialog", { class: "editor", "aria-label": "Point editor", onkeydown: onKey, onkeyup: endNudge },
    make("div", { class: "buttons tools", role: "toolbar" }, ...Object.values(tools), button("Done", close, { class: "primary done" })),
    hint,
    row,
    make("aside", { class: "blocks" }, trouble, ...others.map((panel) => panel.node), follows),
  );
  dialog.oncancel = close;
  parent.append(dialog);
  let [loaded, earlierNotices] = [null, null];
  listen(() => {
    // The editor covers the page's own messages.
    if (!dialog.open) earlierNotices = state.notices;
    const notices = state.notices === earlierNotices ? [] : state.notices;
    trouble.textContent = link.state === "connected" ? notices.join(" ") : `You are ${link.state}; your edits wait.`;
    trouble.hidden = !trouble.textContent;
    if (isOpen() && !dialog.open) dialog.showModal();
    if (!isOpen() && dialog.open) dialog.close();
    // An answer that an edit has overtaken would move the point back for a moment.
    const answer = !isOpen() ? null : points.isFresh ? points.answer : loaded;
    if (answer !== loaded) load(answer?.blocks, answer?.problem);
    loaded = answer;
    const result = document.querySelector(`[data-tab="${state.tab}"] .stage .frame img`);
    if (isOpen()) update(follows, { src: result?.src, hidden: !result });
    update(dialog, { "aria-busy": `${[points, ...others].some((panel) => panel.isBusy)}` });
  });
}
