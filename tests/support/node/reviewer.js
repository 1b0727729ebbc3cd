// Uses a review page in headless Chromium, offline. Usage: node reviewer.js BROWSER PAGE [SCREENSHOT]
// It prints what each clip shows: its texts, the frame that its first fault leads to, and its joints at its middle.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, file, screenshot] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
const page = await browser.newPage({ viewport: { width: 1100, height: 640 }, offline: true });
const seen = { errors: [], requests: [], clips: [] };
page.on("pageerror", (error) => seen.errors.push(error.message));
page.on("dialog", (dialog) => seen.errors.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("request", (asked) => seen.requests.push(asked.url()));
await page.goto(pathToFileURL(file).href);
await page.waitForFunction("state.seconds > 0 || !state.clip.sides[1].duration");
await page.click("#play");
seen.notes = await page.innerText("#notes");

function drawn() {
  draw();
  const gl = renderer.getContext();
  const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
  const pixels = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  let blue = 0;
  for (let at = 0; at < pixels.length; at += 4) blue += pixels[at + 2] > pixels[at] + 50;
  const joints = views.map((view) => view.bones.map((bone) => view.world.worldToLocal(bone.getWorldPosition(new THREE.Vector3())).toArray()));
  return { blue, joints };
}

for (const button of await page.locator("#clips button").all()) {
  await button.click();
  const clip = { name: await page.innerText("#name"), entry: await button.innerText() };
  clip.captions = await page.locator("#captions span").allInnerTexts();
  clip.faults = await page.locator("#faults button").allInnerTexts();
  if (clip.faults.length) {
    await page.locator("#faults button").first().click();
    clip.frameOfFault = await page.innerText("#frame");
  }
  await page.fill("#moment", String(Math.floor((await page.getAttribute("#moment", "max")) / 2)));
  seen.clips.push({ ...clip, ...(await page.evaluate(drawn)) });
  if (screenshot && seen.clips.length === 1) await page.screenshot({ path: screenshot });
}
await browser.close();
console.log(JSON.stringify(seen));
