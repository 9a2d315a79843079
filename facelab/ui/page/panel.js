// A part of the page that the server draws. It knows whether it shows the present state.

import { render } from "./blocks.js";
import { make, update } from "./dom.js";
import { Gone, post } from "./server.js";
import { changed, command, listen, state } from "./state.js";

export class Panel {
  // `tab` gives the tab's name. Only a `loud` panel shows problems and progress.
  // The owner of one that `draws` nothing reads its `answer`.
  constructor(name, tab, { loud = false, wanted = () => true, draws = true } = {}) {
    Object.assign(this, { name, tab, loud, wanted, draws, answer: null, asking: false });
    this.content = make("div", { class: "blocks" });
    this.progress = make("p", { class: "progress", role: "status" });
    this.node = make("div", { class: "panel", "data-panel": name }, this.content, this.progress);
    listen(() => this.follow());
  }

  get isFresh() {
    const { answer } = this;
    if (!answer || answer.pending || state.queued || answer.tab !== this.tab()) return false;
    const same = (name) => JSON.stringify(answer.settings[name]) === JSON.stringify(state.settings[name]);
    return answer.revision === state.tray.revision && answer.read.every(same);
  }

  get isBusy() {
    return this.wanted() && !this.isFresh;
  }

  follow() {
    update(this.node, { "aria-busy": `${this.isBusy}` });
    // A long job goes on while another tab is open, for as long as someone asks after it.
    const needed = this.isBusy || (this.answer?.pending && this.loud);
    if (needed && !this.asking && !state.queued && state.tray) this.ask();
  }

  async ask() {
    const asked = { panel: this.name, tab: this.tab(), settings: state.settings };
    const { revision } = state.tray;
    this.asking = true;
    try {
      this.answer = { ...asked, ...(await post("panel", asked)) };
      // Another page with this workspace, or an action, has changed the tray.
      if (this.answer.revision !== revision && revision === state.tray.revision && !state.queued) command("look");
    } catch (error) {
      this.answer = { ...asked, revision, read: Object.keys(asked.settings), problem: error.message };
      if (error instanceof Gone) {
        this.answer.problem = "Your workspace has expired.";
        command("look");
      }
    }
    this.asking = false;
    this.show();
    changed();
  }

  show() {
    const { blocks, pending, problem } = this.answer;
    this.progress.textContent = (this.loud && pending) || "";
    if (pending || !this.draws) return;
    const failure = this.loud ? [{ kind: "status", text: problem, problem: true }] : [];
    render(this.content, blocks ?? failure, this.tab);
  }
}
