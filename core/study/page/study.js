// Runs `design`, from design.js. Plugins take HTML, so every text of the study goes through `escaped`.
"use strict";

const PAUSE = 400; // milliseconds of black before each video
const NO_VIDEO = "A video could not be loaded. Please tell the person who invited you.";

const jsPsych = initJsPsych({ show_progress_bar: true, auto_update_progress_bar: false, message_progress_bar: "" });

function escaped(text) {
  const holder = document.createElement("span");
  holder.textContent = text;
  return holder.innerHTML.replaceAll('"', "&quot;");
}

function paragraph(text) {
  return `<p dir="auto">${escaped(text)}</p>`;
}

function heading() {
  return `<h1 dir="auto">${escaped(design.title)}</h1>`;
}

// A cell that no spreadsheet runs as a formula.
function asText(answer) {
  return /^[=+\-@]/.test(answer) && isNaN(answer) ? `'${answer}` : answer;
}

function participantIn(text) {
  return /^\s*\d{1,9}\s*$/.test(text ?? "") ? Number(text) : null;
}

// A scale's buttons are equal, with the labels under its ends.
function buttons(question, above = "") {
  const ends = question.labels.map((label) => `<span dir="auto">${escaped(label)}</span>`).join("");
  return {
    choices: question.buttons.map(escaped),
    button_layout: "flex",
    css_classes: [question.kind],
    prompt: `${above}<div class="ends">${ends}</div>`,
  };
}

function recording(trial, question) {
  return (data) => {
    const answer = question.kind === "text" ? data.response.Q0.trim() : question.buttons[data.response];
    Object.assign(data, { stimulus: trial.name, question: question.name, answer: asText(answer) });
  };
}

function watchVideo() {
  const video = document.querySelector("video");
  video.muted = true; // which lets phones play it unasked, and within the page
  video.playsInline = true;
  video.addEventListener("ended", () => video.classList.add("over"));
  video.addEventListener("error", stopForVideo, true);
}

function stopForVideo() {
  if (answers().count()) save();
  jsPsych.abortExperiment(paragraph(NO_VIDEO));
}

function videoAlone(video, caption) {
  return {
    type: jsPsychVideoButtonResponse,
    stimulus: [video],
    choices: [],
    button_layout: "flex",
    prompt: paragraph(caption),
    trial_ends_after_video: true,
    post_trial_gap: PAUSE,
    on_load: watchVideo,
  };
}

function videoWithQuestion(trial, question) {
  return {
    type: jsPsychVideoButtonResponse,
    stimulus: trial.videos,
    ...buttons(question, paragraph(question.text)),
    response_allowed_while_playing: false,
    on_load: watchVideo,
    on_finish: recording(trial, question),
  };
}

function questionAlone(trial, question) {
  const on_finish = recording(trial, question);
  if (question.kind === "text") {
    const questions = [{ prompt: escaped(question.text), name: "Q0" }];
    return { type: jsPsychSurveyText, questions, button_label: escaped(design.words.go_on), on_finish };
  }
  return { type: jsPsychHtmlButtonResponse, stimulus: paragraph(question.text), ...buttons(question), on_finish };
}

function screensOf(trial) {
  const [first, ...later] = design.questions;
  const afterwards = later.map((question) => questionAlone(trial, question));
  if (trial.videos.length === 2) {
    const captions = design.questions.find((question) => question.kind === "interval").buttons;
    const videos = trial.videos.map((video, index) => videoAlone(video, captions[index]));
    return [...videos, questionAlone(trial, first), ...afterwards];
  }
  if (first.kind === "text") {
    return [videoAlone(trial.videos[0], first.text), questionAlone(trial, first), ...afterwards];
  }
  return [videoWithQuestion(trial, first), ...afterwards];
}

function trialsOf(list) {
  return list.map((trial, index) => {
    const timeline = screensOf(trial);
    timeline.at(-1).post_trial_gap = PAUSE;
    const on_timeline_finish = () => (jsPsych.progressBar.progress = (index + 1) / list.length);
    return { timeline, data: { trial_number: index + 1 }, on_timeline_finish };
  });
}

function answers() {
  return jsPsych.data.get().filterCustom((row) => row.question);
}

function warnOfLeaving(event) {
  if (answers().count()) event.preventDefault();
}

function save() {
  answers().localSave("csv", `participant_${answers().values()[0].participant}.csv`);
  removeEventListener("beforeunload", warnOfLeaving);
}

function session(participant) {
  const count = design.lists.length;
  const listIndex = (participant + count - 1) % count;
  const list = design.lists[listIndex];
  jsPsych.data.addProperties({ participant, list: listIndex + 1 });
  const instructions = {
    type: jsPsychHtmlButtonResponse,
    stimulus: heading() + paragraph(design.instructions),
    choices: [escaped(design.words.start)],
    button_layout: "flex",
  };
  const preloading = {
    type: jsPsychPreload,
    video: list.flatMap((trial) => trial.videos),
    message: paragraph(design.words.loading),
    error_message: paragraph(NO_VIDEO),
    post_trial_gap: PAUSE,
  };
  const thanks = {
    type: jsPsychHtmlButtonResponse,
    stimulus: paragraph(design.thanks) + paragraph(`participant_${participant}.csv`),
    choices: [escaped(design.words.save)],
    button_layout: "flex",
    on_start: save,
  };
  return [instructions, preloading, ...trialsOf(list), { timeline: [thanks], loop_function: () => true }];
}

function start() {
  document.title = design.title;
  addEventListener("beforeunload", warnOfLeaving);
  const given = participantIn(new URLSearchParams(location.search).get("participant"));
  if (given !== null) return jsPsych.run(session(given));
  // The number chooses the list, so the rest of the timeline is filled in once it is known.
  const timeline = [];
  timeline.push({
    type: jsPsychSurveyText,
    preamble: heading(),
    questions: [{ prompt: escaped(design.words.number), name: "number", columns: 10, required: true }],
    button_label: escaped(design.words.go_on),
    on_load: () => Object.assign(document.querySelector("input"), { pattern: "\\s*\\d{1,9}\\s*", title: "Digits only" }),
    on_finish: (data) => timeline.push(...session(participantIn(data.response.number))),
  });
  return jsPsych.run(timeline);
}

start();
