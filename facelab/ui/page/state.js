// The page's whole state: the server's tray, and the controls' values. Everything else follows it.

import { Gone, hasWorkspace, link, newId, openWorkspace, post, recalled, remember, url } from "./server.js";

export const state = {
  tray: null,
  settings: recalled("settings") ?? {},
  tab: "faces",
  queued: 0, // Commands that the server has yet to answer.
  notices: [], // About the latest change of the tray.
  progress: "",
};

const listeners = new Set();
let queue = Promise.resolve();

export function listen(listener) {
  listeners.add(listener);
  listener();
}

export function changed() {
  for (const listener of listeners) listener();
}

export function set(values) {
  state.settings = { ...state.settings, ...values };
  remember("settings", state.settings);
  changed();
}

export async function settled() {
  while (state.queued) await queue;
}

// Commands run one at a time, in the order in which the visitor gave them.
function enqueue(work) {
  state.queued += 1;
  queue = queue
    .then(work)
    .catch(async (error) => {
      if (!(error instanceof Gone)) throw error;
      if (error.message === "current") await startAfresh(["Your workspace has expired, and its photos are deleted."]);
    })
    .catch((error) => (state.notices = [error.message]))
    .finally(() => {
      Object.assign(state, { queued: state.queued - 1, progress: "" });
      changed();
    });
  changed();
  return queue;
}

async function send(command, details, { tab, settings } = state) {
  const answer = await post("command", { id: newId(), command, tab, settings, ...details });
  state.tray = answer.tray;
  if (command !== "look") state.notices = answer.notices ?? [];
  return answer;
}

async function startAfresh(notices) {
  await openWorkspace();
  await send("look");
  Object.assign(state, { notices, settings: {} });
  set({});
}

export function command(name, details = {}) {
  const then = { tab: state.tab, settings: state.settings };
  return enqueue(() => send(name, details, then));
}

export function deleteAll() {
  return enqueue(async () => {
    await post("delete");
    await startAfresh(["Everything is deleted."]);
  });
}

export function addFiles(files, replacing = null) {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  return enqueue(async () => {
    const [uploads, refused] = [{}, []];
    let done = 0;
    for (const file of files) {
      const show = (sent) => {
        state.progress = `Uploading: ${Math.floor((100 * (done + sent)) / Math.max(total, 1))}%`;
        changed();
      };
      try {
        await file.slice(0, 1).arrayBuffer().catch(() => {
          throw new Error(`${file.name} can't be read. If it is a folder, zip it.`);
        });
        uploads[(await post(`upload?name=${encodeURIComponent(file.name)}`, file, show)).upload] = file.name;
      } catch (error) {
        if (error instanceof Gone) throw error;
        if (!refused.includes(error.message)) refused.push(error.message);
      }
      done += file.size;
    }
    state.progress = "Reading the files…";
    changed();
    const before = new Set(state.tray.attachments.map(({ id }) => id));
    const { settings } = await send("add", { uploads, replacing });
    state.notices = [...refused, ...state.notices];
    if (settings) state.settings = settings;
    // A new video or population is what the visitor wants to see. A saved workspace has its own choice.
    const added = settings ? [] : state.tray.attachments.filter(({ id }) => !before.has(id));
    const choices = { video: "video.video", population: "population.population", pairs: "batch.morph.pairs" };
    set(Object.fromEntries(added.filter(({ kind }) => kind in choices).map(({ kind, name }) => [choices[kind], name])));
  });
}

// A button's action. It works on the state at the click, which the server checks by its revision.
export async function act(action, tab, report) {
  const settings = state.settings;
  await settled();
  const request = { id: newId(), action, tab, settings, revision: state.tray.revision };
  for (;;) {
    const answer = await post("action", request).catch(async (error) => {
      if (error instanceof Gone) await command("look");
      return { problem: error instanceof Gone ? "Your workspace has expired." : error.message };
    });
    if (answer.pending) {
      report(answer.pending);
      continue;
    }
    if (answer.outdated) {
      await command("look");
      request.revision = state.tray.revision;
      continue;
    }
    if (answer.download) Object.assign(document.createElement("a"), { href: url(answer.download), download: "" }).click();
    if (answer.set) set(answer.set);
    if (answer.added) await command("look");
    return answer.problem;
  }
}

link.onchange = changed;
enqueue(() => (hasWorkspace() ? send("look") : startAfresh([])));
