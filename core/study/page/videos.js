// Loading the videos before the first trial, and seeing each to its end.
"use strict";

const PATIENCE = 15000; // milliseconds without a byte or a frame, after which a video has failed
const loaded = new Map(); // the address in memory of each video's name

async function loadVideo(name) {
  const stop = new AbortController();
  let timer = setTimeout(() => stop.abort(), PATIENCE);
  try {
    const response = await fetch(name, { signal: stop.signal });
    if (!response.ok) throw new Error(`${name}: ${response.status}`);
    const reader = response.body.getReader();
    const parts = [];
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      clearTimeout(timer);
      timer = setTimeout(() => stop.abort(), PATIENCE);
      parts.push(part.value);
    }
    loaded.set(name, URL.createObjectURL(new Blob(parts, { type: "video/mp4" })));
  } finally {
    clearTimeout(timer);
  }
}

// A page that is opened from a folder may not fetch, and has no need to.
async function loadVideos(names, showProgress) {
  const waiting = location.protocol === "file:" ? [] : [...new Set(names)];
  const total = waiting.length;
  const work = async () => {
    while (waiting.length) {
      await loadVideo(waiting.shift());
      showProgress(loaded.size / total);
    }
  };
  await Promise.all([work(), work(), work(), work()]);
}

// A phone call or another tab pauses a video. It then shows a button that plays it on.
function watchVideo(onFailure) {
  const video = document.querySelector("video");
  const resume = Object.assign(document.createElement("button"), { className: "jspsych-btn resume", hidden: true });
  resume.textContent = design.words.go_on;
  resume.addEventListener("click", () => video.play());
  video.after(resume);
  video.muted = true; // which lets phones play it unasked, and within the page
  video.playsInline = true;
  video.play().catch(() => (resume.hidden = false));
  video.addEventListener("pause", () => (resume.hidden = video.ended));
  video.addEventListener("playing", () => (resume.hidden = true));
  video.addEventListener("ended", () => video.classList.add("over"));
  video.addEventListener("error", onFailure, true);
  let reached = -1;
  const timer = setInterval(() => {
    const isStuck = video.currentTime === reached && !video.paused && !document.hidden;
    reached = video.currentTime;
    if (video.ended || !video.isConnected || isStuck) clearInterval(timer);
    if (isStuck && video.isConnected && !video.ended) onFailure();
  }, PATIENCE);
}
