// Runs `design`, from design.js. Plugins take HTML, so every text of the study goes through `escaped`.
"use strict";

const PAUSE = 600; // milliseconds of black after each screen, in which the second half of a double click hits nothing
const MOST_IN_A_ROW = 11; // points of a scale. A longer one may wrap on a phone

const jsPsych = initJsPsych({
  default_iti: PAUSE,
  show_progress_bar: true,
  auto_update_progress_bar: false,
  message_progress_bar: "",
});
let records;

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

// The last screen, which stays. `actions` are each button's label and what it does.
function showEnd(html, actions) {
  const page = Object.assign(document.createElement("div"), { className: "last jspsych-content", innerHTML: html });
  const row = Object.assign(page.appendChild(document.createElement("div")), { className: "jspsych-btn-group-flex" });
  for (const [label, action] of actions) {
    const button = Object.assign(document.createElement("button"), { className: "jspsych-btn", textContent: label });
    row.appendChild(button).addEventListener("click", action);
  }
  document.body.replaceChildren(page);
}

function stopForVideo() {
  const saving = records.rows.length ? [[design.words.save_so_far, () => records.download()]] : [];
  showEnd(paragraph(design.words.no_video), [[design.words.try_again, () => location.reload()], ...saving]);
}

function finish() {
  const link = design.finish_link?.replaceAll("{participant}", encodeURIComponent(records.participant));
  const leaving = link ? [[design.words.finish, () => location.assign(link)]] : [];
  const thanks = paragraph(design.thanks) + paragraph(records.fileName);
  showEnd(thanks, [[design.words.save, () => records.download()], ...leaving]);
  removeEventListener("beforeunload", warnOfLeaving);
  records.download();
}

function warnOfLeaving(event) {
  if (records && !records.isKept) event.preventDefault();
}

// A scale's buttons are equal, with the labels under its ends.
function buttons(question, above = "") {
  const isLong = question.kind === "rating" && question.buttons.length > MOST_IN_A_ROW;
  const labels = question.labels.map((label, end) => (isLong ? `${question.buttons.at(-end)}: ${label}` : label));
  const ends = labels.map((label) => `<span dir="auto">${escaped(label)}</span>`).join("");
  return {
    choices: question.buttons.map(escaped),
    button_layout: "flex",
    css_classes: isLong ? [question.kind, "long"] : [question.kind],
    prompt: `${above}<div class="ends">${ends}</div>`,
  };
}

function recording(trial, question) {
  return (data) => {
    const answer = question.kind === "text" ? data.response.Q0.trim() : question.buttons[data.response];
    records.add({ trial_number: trial.number, stimulus: trial.name, question: question.name, answer, rt: data.rt });
  };
}

function playing(video) {
  return {
    type: jsPsychVideoButtonResponse,
    stimulus: [loaded.get(video) ?? video],
    data: { video },
    on_load: () => watchVideo(stopForVideo),
  };
}

function videoAlone(video, caption) {
  const prompt = paragraph(caption);
  return { ...playing(video), choices: [], button_layout: "flex", prompt, trial_ends_after_video: true };
}

function videoWithQuestion(trial, question) {
  return {
    ...playing(trial.videos[0]),
    ...buttons(question, paragraph(question.text)),
    response_allowed_while_playing: false,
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

// After a reload, a trial that was half answered shows its video again, and asks only the rest.
function screensOf(trial) {
  const [first, ...later] = trial.questions;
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

async function askForId() {
  await jsPsych.run([
    {
      type: jsPsychSurveyText,
      preamble: heading(),
      questions: [{ prompt: escaped(design.words.number), name: "id", columns: 24, required: true }],
      button_label: escaped(design.words.go_on),
      on_load: () => (document.querySelector("input").pattern = ".*\\S.*"),
    },
  ]);
  const link = new URL(location.href);
  link.searchParams.set("participant", jsPsych.data.get().values()[0].response.id.trim());
  location.replace(link); // so that a reload knows who this is
}

async function runSession(participant) {
  records = new Records(participant);
  const list = design.lists[records.list - 1];
  const unanswered = (number) => design.questions.filter((question) => !records.has(number, question.name));
  const trials = list
    .map((trial, index) => ({ ...trial, number: index + 1, questions: unanswered(index + 1) }))
    .filter((trial) => trial.questions.length);
  if (!trials.length) return finish();
  showEnd(paragraph(design.words.loading) + "<progress value='0'></progress>", []);
  const bar = document.querySelector("progress");
  try {
    await loadVideos(trials.flatMap((trial) => trial.videos), (share) => (bar.value = share));
  } catch {
    return stopForVideo();
  }
  document.body.replaceChildren();
  const instructions = {
    type: jsPsychHtmlButtonResponse,
    stimulus: heading() + paragraph(design.instructions),
    choices: [escaped(records.rows.length ? design.words.go_on : design.words.start)],
    button_layout: "flex",
  };
  const timeline = trials.map((trial) => ({
    timeline: screensOf(trial),
    on_timeline_start: () => (jsPsych.progressBar.progress = (trial.number - 1) / list.length),
  }));
  await jsPsych.run([instructions, ...timeline]);
  finish();
}

document.title = design.title;
addEventListener("beforeunload", warnOfLeaving);
// A key that is held down must not answer the next question too.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
const given = linkParameter(...ID_PARAMETERS);
if (given) runSession(given);
else askForId();
