// Talking to the server. A request outlasts a network cut, because it is repeated until answered.

import { pause } from "./dom.js";

const BASE = new URL("..", import.meta.url);
const RETRY_MILLISECONDS = 1000;
const PROXY_FAILURES = [0, 502, 503, 504];

// "connected", "offline" or "signed out", and when the workspace was last used.
export const link = { state: "connected", usedAt: Date.now(), onchange: () => {} };

export class Gone extends Error {}

// Without storage, as in some embedded frames, the work lasts as long as the page.
export function recalled(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`${BASE.pathname}${name}`));
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    sessionStorage.setItem(`${BASE.pathname}${name}`, JSON.stringify(value));
  } catch {}
}

let token = recalled("token");

export function url(parts) {
  return new URL(parts.map(encodeURIComponent).join("/"), BASE).href;
}

export function newId() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export function hasWorkspace() {
  return Boolean(token);
}

export async function openWorkspace() {
  ({ token } = await post("open"));
  remember("token", token);
}

export async function post(route, body, onprogress) {
  for (let refusals = 0; ; ) {
    const sentWith = token;
    const { status, response, responseText } = await send(route, body, onprogress);
    // A proxy that finds an upload too large may just close the connection.
    if (status === 0 && onprogress && (await isReachable()) && ++refusals > 2) {
      throw new Error(`${body.name}: the connection keeps breaking off. It may be too large for this server.`);
    }
    const state = PROXY_FAILURES.includes(status) ? "offline" : status === 401 ? "signed out" : "connected";
    if (state !== link.state) {
      link.state = state;
      link.onchange();
    }
    if (state !== "connected") {
      await pause(RETRY_MILLISECONDS * (state === "offline" ? 1 : 5));
    } else if (status === 410) {
      throw new Gone(sentWith === token ? "current" : "earlier");
    } else if (status === 200) {
      link.usedAt = Date.now();
      return JSON.parse(response);
    } else {
      throw new Error(messageIn(responseText, status));
    }
  }
}

function isReachable() {
  return fetch(import.meta.url, { cache: "no-store" }).then((answer) => answer.ok, () => false);
}

function messageIn(text, status) {
  try {
    return JSON.parse(text).error;
  } catch {
    if (status === 413) return "That is more than this server takes at once.";
    return status === 507 ? text : `The server failed (${status}).`;
  }
}

// Unlike fetch, this tells an upload's progress.
function send(route, body, onprogress) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", new URL(route, BASE));
    request.setRequestHeader("X-Workspace", token ?? "");
    if (onprogress) request.upload.onprogress = (event) => onprogress(event.loaded);
    request.onloadend = () => resolve(request);
    request.send(body instanceof Blob ? body : JSON.stringify(body ?? {}));
  });
}
