// Drives the pages of factorgraph-explain as a learner would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { cargoRun, open, overlaps, scratch } from "./browser.js";

cargoRun("--package", "factorgraph-explain", "--example", "gallery", "--", scratch("gallery"));

/** @param {string} name */
const gallery = (name) => scratch(`gallery/${name}`);

/** @param {import("playwright-core").Page} page */
const position = async (page) => Number(await page.inputValue("#scrubber"));

/**
 * The numbers beside the bars of a variable's belief.
 * @param {import("playwright-core").Page} page
 * @param {string} name
 */
const weights = (page, name) =>
  page.locator("#beliefs figure", { has: page.getByText(name, { exact: true }) }).locator(".weight").allTextContents();

test("keys, buttons and the scrubber move through the steps of the text trace", async (t) => {
  const page = await open(t, gallery("alarm.html"));
  const titles = [...readFileSync(gallery("alarm.txt"), "utf8").matchAll(/^\d+\. (.*)$/gm)].map((match) => match[1]);
  assert.equal(titles.length, 13);
  for (const title of titles) {
    await page.keyboard.press("ArrowRight");
    assert.equal(await page.textContent("#step-title"), title);
    assert.equal(await page.locator(".edge.lit").count(), 1);
    assert.equal(await page.locator(".edge.input").count(), await page.locator("#inputs figure").count());
  }
  await page.click("#back");
  assert.equal(await position(page), 12);
  await page.locator("#scrubber").fill("4");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.textContent("#step-title"), titles[2]);
  await page.keyboard.press("Home");
  assert.equal(await page.locator(".edge.lit").count(), 0);
});

test("beliefs move from flat to the answer, and back", async (t) => {
  const page = await open(t, gallery("alarm.html"), { reducedMotion: "reduce" });
  const rings = { burglar: 0.2 * 0.95 + 0.8 * 0.9, none: 0.2 * 0.3 + 0.8 * 0.01 };
  const [guilty, innocent] = [0.1 * (0.05 + 0.85 * rings.burglar), 0.9 * (0.05 + 0.85 * rings.none)];
  await page.keyboard.press("End");
  assert.equal((await weights(page, "burglar"))[0], (guilty / (guilty + innocent)).toFixed(4));
  const [bar, behind] = await Promise.all([".bar", ".behind"].map((part) => page.locator(`#beliefs ${part}`).first().boundingBox()));
  assert.ok(bar && behind && bar.width > 10 && Math.abs(bar.width - behind.width) < 1);
  await page.click("#first");
  assert.deepEqual(await weights(page, "burglar"), ["0.5", "0.5"]);
});

test("it plays to the end and stops, and Space pauses it", async (t) => {
  const page = await open(t, gallery("alarm.html"));
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.click("#play");
  await page.clock.runFor(2500);
  await page.keyboard.press("Space");
  await page.clock.runFor(5000);
  assert.equal(await position(page), 3);
  await page.keyboard.press("Space");
  await page.clock.runFor(60_000);
  assert.equal(await position(page), 13);
  assert.equal(await page.textContent("#play"), "Play");
});

test("an EP step shows its five curves", async (t) => {
  const page = await open(t, gallery("contest.html"));
  while ((await page.textContent("#step-title")) !== "GreaterThan → d1" && (await position(page)) < 40) {
    await page.keyboard.press("ArrowRight");
  }
  const rows = await page.locator("#figure .name").allTextContents();
  assert.deepEqual(rows, ["cavity", "× true factor", "= product", "≈ Gaussian fit", "÷ cavity = message"]);
  assert.deepEqual(await overlaps(page, "#figure text"), []);
});

test("a loopy run is stepped by sweep, along its plot", async (t) => {
  const page = await open(t, gallery("grid.html"));
  assert.deepEqual(await page.locator("#convergence .name").allTextContents(), ["step size", "true error"]);
  const places = [];
  for (let sweep = 0; sweep < 3; sweep++) {
    await page.keyboard.press("Shift+ArrowRight");
    assert.match((await page.textContent("#position")) ?? "", new RegExp(`sweep +${sweep}/`));
    places.push((await page.locator("#convergence .cursor").boundingBox())?.x ?? NaN);
  }
  assert.ok(places[0] < places[1] && places[1] < places[2]);
});

test("clicking an edge goes to its next message", async (t) => {
  const page = await open(t, gallery("alarm.html"));
  const box = await page.locator(".edge").nth(1).boundingBox();
  assert.ok(box);
  await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
  assert.equal(await page.textContent("#step-title"), "P(quake) → quake");
});

test("names stay text", async (t) => {
  const page = await open(t, gallery("markup.html"));
  for (let step = 0; step < 5; step++) {
    await page.keyboard.press("ArrowRight");
    assert.equal(await page.locator("img, b, i").count(), 0);
  }
  assert.deepEqual(await page.locator("#beliefs figcaption").allTextContents(), ["</script><img src=x>", "<i>雨</i>"]);
});

for (const name of ["alarm", "walk", "contest", "grid", "wheel", "markup"]) {
  test(`nothing overlaps in the ${name}, on a desk or a phone`, async (t) => {
    for (const width of [1280, 380]) {
      const page = await open(t, gallery(`${name}.html`), { viewport: { width, height: 800 } });
      await page.keyboard.press("End");
      assert.deepEqual(await overlaps(page, "#graph text, #graph rect, #graph circle:not(.shade)"), []);
      assert.deepEqual(await overlaps(page, "#convergence text, #beliefs :is(.ticks span, .value, figcaption)"), []);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
    }
    const picture = await open(t, gallery(`${name}.svg`));
    assert.equal(await picture.locator("parsererror").count(), 0);
  });
}
