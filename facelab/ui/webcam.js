// The live view. Gradio runs this once, and provides `element`, `props` and `server`.
// Each frame is shown with its own points, so the two never drift apart.

const SIDE = 640;
const IDLE = "Live points on your camera's picture. Frames go to the server, and aren't stored.";
const canvas = element.querySelector("canvas");
const button = element.querySelector("button");
const status = element.querySelector("[role=status]");
let stream = null;

function tell(text, isProblem = false) {
  status.textContent = text;
  status.classList.toggle("problem", isProblem);
}

function stop(problem) {
  stream?.getTracks().forEach((track) => track.stop());
  stream = null;
  canvas.hidden = true;
  button.textContent = "Start the camera";
  tell(problem ?? IDLE, Boolean(problem));
}

function draw(frame, faces) {
  Object.assign(canvas, { width: frame.width, height: frame.height, hidden: false });
  const pen = canvas.getContext("2d");
  // People expect to see themselves as in a mirror.
  pen.setTransform(-1, 0, 0, 1, frame.width, 0);
  pen.drawImage(frame, 0, 0);
  Object.assign(pen, { lineWidth: 2, lineJoin: "round" });
  for (const face of faces) {
    for (const { colour, points } of props.outlines) {
      pen.strokeStyle = `rgb(${colour})`;
      pen.beginPath();
      for (const index of points) pen.lineTo(face.points[index][0] + 0.5, face.points[index][1] + 0.5);
      pen.stroke();
    }
  }
}

async function run(own) {
  const video = Object.assign(document.createElement("video"), { srcObject: own, muted: true, playsInline: true });
  await video.play();
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const frame = document.createElement("canvas");
  const times = [];
  let sentTime = -1;
  while (stream === own) {
    if (!element.offsetParent || !own.active) return stop(); // Another tab of the app is open.
    if (video.currentTime === sentTime || document.hidden) {
      await new Promise((resume) => setTimeout(resume, 4));
      continue;
    }
    sentTime = video.currentTime;
    const scale = Math.min(1, SIDE / Math.max(video.videoWidth, video.videoHeight));
    [frame.width, frame.height] = [video.videoWidth * scale, video.videoHeight * scale];
    frame.getContext("2d").drawImage(video, 0, 0, frame.width, frame.height);
    const jpeg = frame.toDataURL("image/jpeg", 0.85).split(",")[1];
    const answer = await server.follow({ key, jpeg });
    if (stream !== own) return;
    if (!answer?.faces) return stop(answer?.error ?? "The server doesn't answer.");
    draw(frame, answer.faces);
    times.push(performance.now());
    if (times.length > 30) times.shift();
    const count = ["No face", "1 face"][answer.faces.length] ?? `${answer.faces.length} faces`;
    const rate = (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
    tell(times.length < 10 ? `${count}.` : `${count}, at ${Math.round(rate)} frames a second.`);
  }
}

button.addEventListener("click", async () => {
  if (stream) return stop();
  if (!navigator.mediaDevices) return stop("Browsers offer the camera only on localhost or over HTTPS.");
  button.disabled = true;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ video: { width: SIDE, facingMode: "user" } });
  } catch (error) {
    return stop(`The camera can't be opened: ${error.message}.`);
  } finally {
    button.disabled = false;
  }
  button.textContent = "Stop the camera";
  run(stream).catch(() => stop("The server doesn't answer."));
});
tell(IDLE);
