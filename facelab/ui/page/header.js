// The title, the buttons for the whole workspace, and what the visitor must know about the connection.

import { actionButton, buttonRow, clearOutdatedFailures } from "./blocks.js";
import { showSettings } from "./controls.js";
import { button, make } from "./dom.js";
import { link } from "./server.js";
import { command, deleteAll, listen, state } from "./state.js";

const WARNING_SECONDS = 300;

export function mount(root) {
  const confirmed = () => confirm("Delete all your photos, points and results from the server?") && deleteAll();
  const buttons = buttonRow(
    actionButton("Save workspace", "save_workspace", () => state.tab),
    button("Delete everything", confirmed),
  );
  const about = make("p", {}, "Find faces and their landmarks; morph, average and analyse them.");
  const [text, keep] = [make("span"), button("Keep it", () => command("look"))];
  const signIn = button("Sign in", () => location.reload());
  const banner = make("div", { class: "banner", role: "alert" }, text, keep, signIn);
  root.replaceChildren(make("header", {}, make("h1", {}, "facelab"), about, buttons), banner);

  function showBanner() {
    const left = (state.tray?.kept_seconds ?? Infinity) - (Date.now() - link.usedAt) / 1000;
    const minutes = Math.ceil(left / 60);
    const expiry = left <= 0 ? "Your workspace has expired, and its photos are deleted."
      : left < WARNING_SECONDS ? `Your workspace will be deleted in ${minutes} minute${minutes > 1 ? "s" : ""}, unless you use it.` : "";
    text.textContent = {
      offline: "The server can't be reached. Your work is kept, and the page goes on once it can.",
      "signed out": "You are signed out. Sign in again to go on with your work.",
      connected: expiry,
    }[link.state];
    keep.textContent = left > 0 ? "Keep it" : "Start again";
    keep.hidden = link.state !== "connected";
    signIn.hidden = link.state !== "signed out";
    banner.hidden = !text.textContent;
  }
  setInterval(showBanner, 1000);
  for (const follower of [showBanner, showSettings, clearOutdatedFailures]) listen(follower);
}
