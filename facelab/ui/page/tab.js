// One tab: its result on the stage, its controls beside that, and the rest below.

import { make, update } from "./dom.js";
import { Panel } from "./panel.js";
import { recalled, remember } from "./server.js";
import { changed, listen, state } from "./state.js";

// After a reload, the tab that was open is open again.
const earlier = recalled("tab");
[...document.querySelectorAll("#lab-tabs [role=tab]")].find((tab) => tab.textContent.trim() === earlier)?.click();

export function mount(root, { name, title, panels }) {
  const areas = Object.fromEntries(["stage", "controls", "below"].map((area) => [area, make("div", { class: area })]));
  const isOpen = () => root.offsetWidth > 0;
  const own = panels.map(({ name: panelName, area, fold }) => {
    const details = fold && make("details", { ontoggle: changed }, make("summary", {}, fold));
    const wanted = () => state.tab === name && (!fold || details.open);
    const panel = new Panel(panelName, () => name, { loud: area === "stage" || Boolean(fold), wanted });
    if (fold) details.append(panel.node);
    areas[area].append(details || panel.node);
    return panel;
  });
  update(root, { class: "lab tab", "data-tab": name }).replaceChildren(...Object.values(areas));
  listen(() => update(root, { "aria-busy": `${state.tab !== name || own.some((panel) => panel.isBusy)}` }));
  new ResizeObserver(() => {
    if (!isOpen()) return;
    remember("tab", title);
    if (state.tab === name) return;
    state.tab = name;
    changed();
  }).observe(root);
}
