// Draws the blocks of views/blocks.py. A block that hasn't changed keeps its element.

import { liveCamera } from "./camera.js";
import { CONTROLS } from "./controls.js";
import { arrange, button, make, update } from "./dom.js";
import { url } from "./server.js";
import { act, changed, command, set, state } from "./state.js";

const drawn = new WeakMap(); // For each parent, its elements by their blocks' keys.

export function render(parent, blocks, tab) {
  const [before, now, counts] = [drawn.get(parent) ?? new Map(), new Map(), {}];
  for (const block of blocks) {
    const kind = KINDS[block.kind] ?? CONTROLS[block.kind];
    const name = kind.refresh ? `${block.kind} ${block.title ?? ""}` : JSON.stringify(block);
    counts[name] = (counts[name] ?? 0) + 1;
    const key = `${name} ${counts[name]}`;
    const node = before.get(key) ?? kind.make(block, tab);
    kind.refresh?.(node, block, tab);
    now.set(key, node);
  }
  drawn.set(parent, now);
  arrange(parent, [...now.values()]);
}

// While its action runs, a button tells how far that is. A problem goes with the next change.
export function actionButton(label, action, tab, attributes = {}) {
  const node = button(label, async () => {
    const problems = node.closest(".buttons").querySelector(".failure");
    update(node, { disabled: true, "aria-busy": "true" });
    problems.textContent = "";
    const problem = await act(action, tab(), (progress) => (node.textContent = progress));
    Object.assign(problems, { textContent: problem ?? "", failedAt: [state.settings, state.tray.revision] });
    node.textContent = label;
    update(node, { disabled: false, "aria-busy": null });
    changed();
  }, attributes);
  return node;
}

export function buttonRow(...buttons) {
  return make("div", { class: "buttons" }, ...buttons, make("p", { class: "failure", role: "alert" }));
}

export function clearOutdatedFailures() {
  for (const node of document.querySelectorAll(".lab .failure:not(:empty)")) {
    const [settings, revision] = node.failedAt;
    if (settings !== state.settings || revision !== state.tray.revision) node.textContent = "";
  }
}

function entryButton({ label, action, set: values, primary, disabled }, tab) {
  const attributes = { class: primary && "primary", disabled: Boolean(disabled) };
  return action ? actionButton(label, action, tab, attributes) : button(label, () => set(values), attributes);
}

function tile({ source, caption, set: values }) {
  const parts = [make("img", { src: source, alt: "" }), make("span", {}, caption)];
  return make(values ? "button" : "div", { class: "tile", onclick: values && (() => set(values)) }, ...parts);
}

const KINDS = {
  picture: {
    make: () => make("figure", { class: "frame" }, make("img", { alt: "Result" }), make("figcaption")),
    refresh(node, { source, caption }) {
      update(node.firstChild, { src: source });
      node.lastChild.textContent = caption;
    },
  },
  video: {
    make({ address, caption }) {
      const player = make("video", { src: url(address), autoplay: true, loop: true, controls: true, playsinline: true });
      player.muted = true;
      return make("figure", { class: "frame" }, player, make("figcaption", {}, caption));
    },
  },
  gallery: {
    make: ({ title, tiles, size }) =>
      make("section", {}, title && make("h3", {}, title), make("div", { class: `gallery ${size}` }, ...tiles.map(tile))),
  },
  status: { make: ({ text, problem }) => make("p", { class: `status${problem ? " problem" : ""}`, role: "status" }, text) },
  text: { make: ({ text }) => make("p", { class: "remark" }, text) },
  list: { make: ({ lines }) => make("ul", { class: "remark" }, ...lines.map((line) => make("li", {}, line))) },
  table: {
    make({ rows }) {
      const row = (cells, place) => make("tr", {}, ...cells.map((cell) => make(place ? "td" : "th", {}, cell)));
      return make("div", { class: "sheet" }, make("table", {}, ...rows.map(row)));
    },
  },
  legend: {
    make({ colours }) {
      const entry = ([name, colour]) => make("li", {}, make("i", { style: `background: rgb(${colour})` }), name);
      return make("ul", { class: "legend" }, ...Object.entries(colours).map(entry));
    },
  },
  card: { make: ({ html }) => Object.assign(make("div", { class: "card" }), { innerHTML: html }) },
  buttons: { make: ({ buttons }, tab) => buttonRow(...buttons.map((entry) => entryButton(entry, tab))) },
  fold: {
    make: ({ title }) => make("details", {}, make("summary", {}, title), make("div", { class: "blocks" })),
    refresh: (node, { blocks }, tab) => render(node.lastChild, blocks, tab),
  },
  faces: {
    make: () => make("div", { class: "faces", role: "group", "aria-label": "Which face" }),
    refresh(node, { photo, chosen, sources }) {
      const choice = (src, face) =>
        button(make("img", { src, alt: `Face ${face + 1}` }), () => command("pick_face", { photo, face }));
      if (node.dataset.photo !== photo) node.replaceChildren(...sources.map(choice));
      node.dataset.photo = photo;
      [...node.children].forEach((own, face) => update(own, { "aria-pressed": `${face === chosen}` }));
    },
  },
  camera: { make: liveCamera },
};
