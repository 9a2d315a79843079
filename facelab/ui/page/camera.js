// The camera: live points on its picture, and a photo for the tray.

import { button, make, pause } from "./dom.js";
import { post } from "./server.js";

const LIVE_SIDE = 640;
const IDLE = "Live points on your camera's picture. Frames go to the server, and aren't stored.";

async function opened(width) {
  if (!navigator.mediaDevices) throw new Error("Browsers offer the camera only on localhost or over HTTPS.");
  const stream = await navigator.mediaDevices.getUserMedia({ video: { width, facingMode: "user" } }).catch((error) => {
    throw new Error(`The camera can't be opened: ${error.message}.`);
  });
  const video = Object.assign(make("video"), { srcObject: stream, muted: true, playsInline: true });
  await video.play();
  return video;
}

function close(video) {
  video?.srcObject.getTracks().forEach((track) => track.stop());
}

function still(video, side = Infinity) {
  const scale = Math.min(1, side / Math.max(video.videoWidth, video.videoHeight));
  const frame = make("canvas", { width: Math.round(video.videoWidth * scale), height: Math.round(video.videoHeight * scale) });
  frame.getContext("2d").drawImage(video, 0, 0, frame.width, frame.height);
  return frame;
}

// toBlob waits for the browser to be idle, which would slow the live view.
function jpegOf(frame, quality) {
  const text = atob(frame.toDataURL("image/jpeg", quality).split(",")[1]);
  return new File([Uint8Array.from(text, (letter) => letter.charCodeAt(0))], "camera.jpg");
}

// A list with the photo, or an empty one.
export async function takePhoto(parent) {
  const [view, files] = [make("div", { class: "viewfinder" }), []];
  const take = button("Take the photo", null, { class: "primary", disabled: true });
  const dialog = make("dialog", {}, view, make("div", { class: "buttons" }, take, button("Cancel", () => dialog.close())));
  const closed = new Promise((resume) => (dialog.onclose = resume));
  parent.appendChild(dialog).showModal();
  const video = await opened(1920).catch((error) => view.append(make("p", { class: "status problem" }, error.message)));
  if (video) {
    view.append(video);
    take.disabled = false;
    take.onclick = () => {
      files.push(jpegOf(still(video), 0.95));
      dialog.close();
    };
  }
  await closed;
  close(video);
  dialog.remove();
  return files;
}

// Each frame is shown with its own points, so the two never drift apart.
export function liveCamera() {
  const canvas = make("canvas", { hidden: true });
  const status = make("p", { class: "remark", role: "status" }, IDLE);
  const toggle = button("Start the camera", () => (running ? stop() : start()));
  const node = make("div", { class: "camera blocks" }, canvas, make("div", { class: "buttons" }, toggle), status);
  let running = null;

  function stop(problem) {
    close(running);
    [running, canvas.hidden, toggle.textContent] = [null, true, "Start the camera"];
    Object.assign(status, { textContent: problem ?? IDLE, className: problem ? "status problem" : "remark" });
  }

  async function start() {
    toggle.disabled = true;
    const video = await opened(LIVE_SIDE).catch((error) => stop(error.message));
    toggle.disabled = false;
    if (!video) return;
    [running, toggle.textContent, status.className] = [video, "Stop the camera", "remark"];
    await follow(video).catch((error) => running === video && stop(error.message));
  }

  async function follow(video) {
    const times = [];
    let sentTime = -1;
    while (running === video) {
      if (!node.offsetParent || !video.srcObject.active) return stop(); // Another tab of the app is open.
      if (video.currentTime === sentTime || document.hidden) {
        await pause(4);
        continue;
      }
      sentTime = video.currentTime;
      const frame = still(video, LIVE_SIDE);
      const answer = await post("camera", jpegOf(frame, 0.85));
      if (running !== video) return;
      draw(frame, answer);
      if (times.push(performance.now()) > 30) times.shift();
      const count = ["No face", "1 face"][answer.faces.length] ?? `${answer.faces.length} faces`;
      const rate = (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
      status.textContent = times.length < 10 ? `${count}.` : `${count}, at ${Math.round(rate)} frames a second.`;
    }
  }

  function draw(frame, { faces, hidden, rings, reading, lines }) {
    Object.assign(canvas, { width: frame.width, height: frame.height, hidden: false });
    const pen = canvas.getContext("2d");
    pen.setTransform(-1, 0, 0, 1, frame.width, 0); // People expect to see themselves as in a mirror.
    pen.drawImage(frame, 0, 0);
    Object.assign(pen, { lineWidth: 2, lineJoin: "round" });
    for (const face of faces) {
      for (const { colour, points } of lines) {
        pen.strokeStyle = `rgb(${colour})`;
        pen.beginPath();
        for (const index of points) pen.lineTo(face[index][0] + 0.5, face[index][1] + 0.5);
        pen.stroke();
      }
    }
    Object.assign(pen, { strokeStyle: "white", lineWidth: 1.5 });
    faces.forEach((face, n) => {
      for (const [index, error] of rings[n]) {
        pen.beginPath();
        pen.arc(face[index][0] + 0.5, face[index][1] + 0.5, error, 0, 2 * Math.PI);
        pen.stroke();
      }
    });
    pen.fillStyle = "rgb(255 40 70)";
    faces.forEach((face, n) => hidden[n].forEach((index) => pen.fillRect(face[index][0] - 2, face[index][1] - 2, 5, 5)));
    pen.resetTransform();
    Object.assign(pen, { font: "20px sans-serif", fillStyle: "white", strokeStyle: "black", lineWidth: 4 });
    pen.strokeText(reading, 10, frame.height - 12, frame.width - 20);
    pen.fillText(reading, 10, frame.height - 12, frame.width - 20);
  }
  return node;
}
