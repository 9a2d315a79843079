// The controls of views/controls.py. Each writes one setting, and always shows that setting.

import { button, make } from "./dom.js";
import { newId } from "./server.js";
import { set, state } from "./state.js";

const showers = new WeakMap();

export function showSettings() {
  for (const node of document.querySelectorAll(".lab .control")) showers.get(node)();
}

function given({ setting, entry }) {
  return (entry ? state.settings[setting]?.[entry] : state.settings[setting]) ?? null;
}

function give({ setting, entry }, value) {
  set({ [setting]: entry ? { ...state.settings[setting], [entry]: value } : value });
}

// As on the server, a choice that is gone gives way to the default.
function chosen(block) {
  const offered = block.choices.map(([value]) => value);
  const known = [given(block)].flat().filter((value) => value !== null && offered.includes(value));
  return known.length ? known : [block.default].flat();
}

function control(block, show, ...parts) {
  const help = block.help && make("small", {}, block.help);
  const node = make("div", { class: `control ${block.kind}${block.icon ? " with-icon" : ""}` }, ...parts, help);
  showers.set(node, show);
  show();
  return node;
}

function labelled(block, input) {
  input.id = newId();
  return [make("label", { for: input.id }, block.label), input];
}

function clamped({ range: [low, high], step }, value) {
  return Math.min(Math.max(step === 1 ? Math.round(value) : value, low), high);
}

// An empty box means the default, and a value beyond the range means its end.
function numberBox(block) {
  const [min, max] = block.range;
  const box = make("input", { type: "number", min, max, step: block.step, placeholder: block.default ?? "automatic" });
  const value = () => (given(block) === null ? block.default : clamped(block, given(block)));
  const show = () => {
    if (document.activeElement !== box) box.value = value() ?? "";
  };
  box.oninput = () => give(block, Number.isNaN(box.valueAsNumber) ? null : clamped(block, box.valueAsNumber));
  box.onchange = () => (box.value = given(block) === null ? "" : value());
  box.onblur = () => (box.value = value() ?? "");
  return { box, value, show };
}

function slider(block) {
  const [{ box, value, show }, [min, max]] = [numberBox(block), block.slider];
  const bar = make("input", { type: "range", min, max, step: block.step, "aria-label": `${block.label} slider` });
  const move = (to) => {
    give(block, to);
    box.value = value();
  };
  bar.oninput = () => move(bar.valueAsNumber);
  const reset = button("↺", () => move(null), { "aria-label": `Reset ${block.label}`, class: "plain" });
  const showBoth = () => {
    show();
    bar.value = value();
  };
  const icon = block.icon && make("img", { src: block.icon, alt: "" });
  return control(block, showBoth, icon, ...labelled(block, box), reset, bar);
}

function number(block) {
  const { box, show } = numberBox(block);
  return control(block, show, ...labelled(block, box));
}

function field(block) {
  const box = make("input", { type: "text", placeholder: `${block.default ?? block.example}` || "automatic" });
  box.onchange = () => give(block, box.value.trim() || null);
  const show = () => {
    if (document.activeElement !== box) box.value = given(block) ?? "";
  };
  return control(block, show, ...labelled(block, box));
}

function checkbox(block) {
  const box = make("input", { type: "checkbox", onchange: () => give(block, box.checked) });
  return control(block, () => (box.checked = given(block) ?? block.default), make("label", {}, box, block.label));
}

function chips(block) {
  const [name, values] = [newId(), block.choices.map(([value]) => value)];
  const onchange = () => {
    const ticked = values.filter((_, place) => inputs[place].checked);
    give(block, block.many ? ticked : ticked[0]);
  };
  const inputs = values.map(() => make("input", { type: block.many ? "checkbox" : "radio", name, onchange }));
  const labels = inputs.map((input, place) => make("label", {}, input, block.choices[place][1]));
  const show = () => inputs.forEach((input, place) => (input.checked = chosen(block).includes(values[place])));
  const group = make("div", { role: "group", "aria-label": block.label }, ...labels);
  return control(block, show, make("span", {}, block.label), group);
}

function select(block) {
  const list = make("select", {}, ...block.choices.map(([, title]) => make("option", {}, title)));
  list.onchange = () => give(block, block.choices[list.selectedIndex][0]);
  const show = () => {
    const place = block.choices.findIndex(([value]) => value === chosen(block)[0]);
    if (list.selectedIndex !== place) list.selectedIndex = place;
  };
  return control(block, show, ...labelled(block, list));
}

export const CONTROLS = Object.fromEntries(
  [slider, number, field, checkbox, chips, select].map((maker) => [maker.name, { make: maker }]),
);
