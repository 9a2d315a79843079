// The tray: the visitor's photos, and what can be done to the one that is shown.

import { takePhoto } from "./camera.js";
import { arrange, button, make, update } from "./dom.js";
import { mountEditor } from "./editor.js";
import { Panel } from "./panel.js";
import { url } from "./server.js";
import { addFiles, changed, command, listen, set, state } from "./state.js";

const CARD = "application/x-facelab-photo";
const NARROW = matchMedia("(max-width: 900px)");
const MOST_NOTICES = 50;

const photos = () => state.tray.photos;
const shown = () => photos().find(({ id }) => id === state.tray.shown);
const ids = (list) => list.map(({ id }) => id);
const ticked = () => photos().filter(({ selected }) => selected);

async function add(files, replacing) {
  if (!files.length) return;
  await addFiles(files, replacing);
  // On a phone the result lies below the tray.
  const target = state.notices.length ? ".notices" : `[data-tab="${state.tab}"] .stage .blocks > *`;
  if (NARROW.matches) document.querySelector(target)?.scrollIntoView({ block: "center", behavior: "smooth" });
}

// It accepts any file, because browsers don't know the type of a HEIC or a MOV.
function picker(attributes, take) {
  const input = make("input", { type: "file", hidden: true, ...attributes });
  input.onchange = () => {
    take([...input.files]);
    input.value = "";
  };
  return input;
}

function card({ id }) {
  const picture = make("img", { src: url(["photos", state.tray.name, id, "thumbnail"]), alt: "", loading: "lazy" });
  const open = button(picture, () => command("show", { photo: id }), { class: "thumbnail" });
  const tick = make("input", { type: "checkbox", onchange: () => command("select", { ids: [id], selected: tick.checked }) });
  const name = make("span");
  const node = make("li", { draggable: "true" }, open, make("label", { class: "tick" }, tick), name);
  node.ondragstart = (event) => event.dataTransfer.setData(CARD, id);
  node.ondrop = (event) => {
    const photo = event.dataTransfer.getData(CARD);
    if (photo) command("reorder", { photo, to: ids(photos()).indexOf(id) });
  };
  const refresh = (photo) => {
    update(open, { "aria-label": `Show ${photo.name}`, "aria-current": `${id === state.tray.shown}` });
    update(tick, { "aria-label": `Tick ${photo.name}` }).checked = photo.selected;
    update(node, { title: [photo.place, ...photo.groups].join(", "), class: photo.has_points && "has-points" });
    name.textContent = photo.name;
  };
  return { node, refresh };
}

function attachment({ id, name }) {
  const remove = button("×", () => command("remove", { ids: [id] }), { "aria-label": `Remove ${name}`, class: "plain" });
  return make("li", {}, make("span", {}, name), remove);
}

function details() {
  const node = make("details", { class: "shown", open: !NARROW.matches, ontoggle: changed });
  const title = make("summary");
  const groups = make("input", { type: "text", placeholder: "like female, smiling" });
  const giveGroups = (list) => command("set_groups", { ids: list, groups: groups.value });
  groups.onchange = () => giveGroups([groups.dataset.photo]);
  const step = (by) => () => {
    const to = ids(photos()).indexOf(shown().id) + by;
    if (to >= 0 && to < photos().length) command("reorder", { photo: shown().id, to });
  };
  const replacement = picker({ id: "tray-replacement" }, (files) => add(files, shown().id));
  const faces = new Panel("faces", () => "faces", { wanted: () => node.open });
  const actions = make("div", { class: "actions" },
    button("Edit points", () => set({ "editor.photo": shown().id, "editor.face": null }), { class: "wide" }),
    button("Earlier", step(-1)),
    button("Later", step(1)),
    button("Replace", () => replacement.click()),
    button("Remove", () => command("remove", { ids: [shown().id] })),
  );
  const forAll = make("div", { class: "actions" },
    button("Give the ticked these groups", () => giveGroups(ids(ticked())), { class: "wide" }),
    button("Remove the ticked", () => command("remove", { ids: ids(ticked()) }), { class: "wide" }),
  );
  const body = make("div", { class: "blocks" }, faces.node, actions, make("label", {}, "Groups", groups), forAll, replacement);
  node.append(title, body);
  const refresh = () => {
    node.hidden = !shown();
    title.textContent = shown()?.name ?? "";
    if (document.activeElement === groups && groups.dataset.photo === shown()?.id) return;
    groups.value = shown()?.groups.join(", ") ?? "";
    groups.dataset.photo = shown()?.id ?? "";
  };
  return { node, refresh };
}

export function mount(root) {
  const files = picker({ id: "tray-files", multiple: true }, add);
  const adding = make("div", { class: "adding" },
    button("Add photos", () => files.click(), { class: "primary" }),
    button("Camera", async () => add(await takePhoto(root))),
    files,
  );
  const hint = make("p", { class: "remark hint" }, "Or drop or paste photos, zips, point files and videos anywhere.");
  const all = make("input", { type: "checkbox", onchange: () => command("select", { ids: ids(photos()), selected: all.checked }) });
  const count = make("span");
  const [list, others] = [make("ul", { class: "cards" }), make("ul", { class: "attachments" })];
  const [progress, notices] = [make("p", { class: "progress", role: "status" }), make("ul", { class: "notices", role: "status" })];
  const about = details();
  update(root, { class: "lab tray" });
  root.replaceChildren(adding, hint, progress, notices, make("label", { class: "all" }, all, count), list, others, about.node);
  mountEditor(root);

  let [cards, drawn] = [new Map(), {}];
  listen(() => {
    progress.textContent = state.progress;
    update(root, { "aria-busy": `${state.queued > 0}` });
    if (drawn.notices !== state.notices) {
      const more = state.notices.length > MOST_NOTICES ? [`and ${state.notices.length - MOST_NOTICES} more`] : [];
      notices.replaceChildren(...[...state.notices.slice(0, MOST_NOTICES), ...more].map((line) => make("li", {}, line)));
      drawn.notices = state.notices;
    }
    // While commands wait, the ticks stay as the visitor left them.
    if (!state.tray || state.queued || drawn.tray === state.tray) return;
    cards = new Map(photos().map((photo) => [photo.id, cards.get(photo.id) ?? card(photo)]));
    for (const photo of photos()) cards.get(photo.id).refresh(photo);
    arrange(list, [...cards.values()].map((own) => own.node));
    others.replaceChildren(...state.tray.attachments.map(attachment));
    all.checked = photos().length > 0 && ticked().length === photos().length;
    all.indeterminate = ticked().length > 0 && !all.checked;
    count.textContent = `${ticked().length} of ${photos().length} ticked`;
    about.refresh();
    drawn.tray = state.tray;
  });

  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    if (!event.dataTransfer.types.includes(CARD)) add([...event.dataTransfer.files]);
  });
  document.addEventListener("paste", (event) => add([...event.clipboardData.files]));
}
