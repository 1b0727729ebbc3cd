// Takes part in an experiment in headless Chromium. Usage: node viewer.js REQUEST.json
// The request has `url`, `saveAs` and `answers` (by a trial's last video and then by question text). It may have
// `participant` (typed in), `width`, and `mishaps`: "reload", "double click" or "pause", by the number of answers given.
// It prints all that the viewer saw.
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const request = JSON.parse(readFileSync(process.argv[2], "utf8"));
const browser = await chromium.launch({ executablePath: request.browser });
const page = await browser.newPage({ viewport: { width: request.width ?? 1000, height: 720 } });
const seen = { texts: [], videos: [], errors: [], requests: [], early: 0, narrowest: Infinity, resumed: 0, failures: 0 };
page.on("pageerror", (error) => seen.errors.push(error.message));
page.on("dialog", (dialog) => seen.errors.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("request", (asked) => seen.requests.push(asked.url()));
const saved = page.waitForEvent("download", { timeout: 0 }).then((file) => file.saveAs(request.saveAs));
saved.catch(() => {}); // the page may end without a file

await page.exposeFunction("noteStart", (buttons) => (seen.early += buttons));
await page.exposeFunction("noteEnd", (video) => seen.videos.push(video));
await page.addInitScript(() => {
  const started = (event) => {
    event.target.playbackRate = 16;
    noteStart(document.querySelectorAll("button:enabled:not(.resume)").length);
    if (window.pausesNext) event.target.pause();
    window.pausesNext = false;
  };
  const ended = (event) => noteEnd([jsPsych.getCurrentTrial().data.video, event.target.videoWidth]);
  addEventListener("play", started, true);
  addEventListener("ended", ended, true);
});
await page.goto(request.url);

const mishaps = { ...request.mishaps };
const ready = page.locator("button:enabled:visible, input[type=text]").first();
for (let given = 0; ; ) {
  await ready.waitFor({ timeout: 120_000 });
  if (await page.locator(".resume:visible").count()) {
    seen.resumed++;
    await page.click(".resume");
    await page.waitForSelector(".resume", { state: "hidden" }); // or it would be taken for an answer's button
    continue;
  }
  const text = await page.innerText("body");
  seen.texts.push(text);
  if (/Save the file again/.test(text)) await saved;
  if (/could not be loaded/.test(text) && ++seen.failures <= (request.retries ?? 0)) {
    await Promise.all([page.waitForEvent("load"), page.click("text=/^Try again$/")]);
    continue;
  }
  if (/Save the file again|could not be loaded/.test(text)) break;
  if (/participant number/.test(text)) {
    await page.fill("input[type=text]", String(request.participant));
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    continue;
  }
  if (await page.locator("h1").count()) {
    await page.click("button");
    continue;
  }
  const mishap = mishaps[given];
  delete mishaps[given];
  if (mishap === "reload") {
    await page.reload();
    continue;
  }
  await page.evaluate((pauses) => (window.pausesNext ||= pauses), mishap === "pause");
  const wanted = request.answers[seen.videos.at(-1)[0]];
  const answer = String(Object.entries(wanted).find(([question]) => text.includes(question))[1]);
  if (await page.locator("input[type=text]").count()) {
    await page.fill("input[type=text]", answer);
    await page.keyboard.press("Enter");
  } else {
    const buttons = page.locator("button:visible");
    const button = buttons.nth((await buttons.allInnerTexts()).findIndex((label) => label.split("\n")[0] === answer));
    const { x, y, width, height } = await button.boundingBox();
    seen.narrowest = Math.min(seen.narrowest, width);
    await button.click();
    if (mishap === "double click") await page.mouse.click(x + width / 2, y + height / 2, { delay: 50 });
  }
  given++;
}
if (request.finishes) await Promise.all([page.waitForEvent("load"), page.click("text=/^Finish$/")]);
seen.url = page.url();
await browser.close();
console.log(JSON.stringify(seen));
