// Takes part in an experiment in headless Chromium. Usage: node viewer.js REQUEST.json
// The request has `url`, `saveAs`, `answers` (by a trial's last video and then by question text), and optionally
// `participant` (typed in). It prints all that the viewer saw.
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const request = JSON.parse(readFileSync(process.argv[2], "utf8"));
const browser = await chromium.launch({ executablePath: request.browser });
const page = await browser.newPage({ viewport: { width: 1000, height: 720 } });
const seen = { texts: [], videos: [], errors: [], requests: [], early: 0 };
page.on("pageerror", (error) => seen.errors.push(error.message));
page.on("dialog", (dialog) => seen.errors.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("request", (asked) => seen.requests.push(asked.url()));
const saved = page.waitForEvent("download", { timeout: 0 }).then((file) => file.saveAs(request.saveAs));
saved.catch(() => {}); // the page may end without a file

await page.addInitScript(() => {
  window.played = [];
  window.early = 0;
  const started = (event) => {
    event.target.playbackRate = 16;
    window.early += document.querySelectorAll("button:enabled").length;
  };
  const ended = (event) => window.played.push([jsPsych.getCurrentTrial().stimulus[0], event.target.videoWidth]);
  addEventListener("play", started, true);
  addEventListener("ended", ended, true);
});
await page.goto(request.url);

const ready = page.locator("button:enabled, input[type=text], p:has-text('could not be loaded')").first();
while (true) {
  await ready.waitFor({ timeout: 120_000 });
  const text = await page.innerText("body");
  seen.texts.push(text);
  seen.videos = await page.evaluate("played");
  if (/Save the file again/.test(text)) await saved;
  if (/Save the file again|could not be loaded/.test(text)) break;
  const wanted = request.answers[seen.videos.at(-1)?.[0]] ?? { "participant number": request.participant, "": "Start" };
  const answer = String(Object.entries(wanted).find(([question]) => text.includes(question))[1]);
  if (await page.locator("input[type=text]").count()) {
    await page.fill("input[type=text]", answer);
    await page.keyboard.press("Enter");
  } else {
    const labels = await page.locator("button").allInnerTexts();
    await page.locator("button").nth(labels.findIndex((label) => label.split("\n")[0] === answer)).click();
  }
}
seen.early = await page.evaluate("early");
await browser.close();
console.log(JSON.stringify(seen));
