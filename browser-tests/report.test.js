// The page that `trueskill report` writes.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";

import { cargoRun, open, overlaps, scratch } from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const SAMPLE = "samples/league.csv";

/** @param {...string} args */
function trueskill(...args) {
  return cargoRun("--bin", "trueskill", "--", ...args);
}

/**
 * @param {string} name
 * @param {...string} args
 */
function report(name, ...args) {
  trueskill("report", ...args, "-o", scratch(name));
  return scratch(name);
}

/** @param {Page} page */
function names(page) {
  return page.locator("#standings .name").allTextContents();
}

const sample = report("league.html", SAMPLE);
/** @type {{player: string, mu: number, sigma: number}[]} */
const rated = JSON.parse(trueskill("rate", SAMPLE, "--format", "json")).players;
const ranking = rated.map(({ player }) => player);

test("the leaderboard is that of rate, with or without scripts", async (t) => {
  for (const javaScriptEnabled of [true, false]) {
    const page = await open(t, sample, { javaScriptEnabled });
    assert.deepEqual(await names(page), ranking);
    assert.deepEqual(await page.locator("td.skill").allTextContents(), rated.map(({ mu }) => mu.toFixed(2)));
    assert.equal(await page.locator("#upsets li").count(), 10);
    assert.match(await page.innerText("#model"), /published/);
  }
});

test("searching narrows the leaderboard", async (t) => {
  const page = await open(t, sample);
  await page.fill("#search", "  PARK fóx");
  assert.deepEqual(await names(page), ["Foxglove Park"]);
  await page.fill("#search", "nobody");
  assert.equal(await page.innerText("#shown"), "No name matches.");
});

test("a header sorts its column, and again reverses it", async (t) => {
  const page = await open(t, sample);
  await page.click("[data-sort=name]");
  assert.deepEqual(await names(page), ranking.toSorted());
  await page.click("[data-sort=name]");
  assert.deepEqual(await names(page), ranking.toSorted().reverse());
  assert.equal(await page.getAttribute("th[aria-sort]", "aria-sort"), "descending");
  await page.click("[data-sort=sigma]");
  assert.deepEqual(await names(page), rated.toSorted((a, b) => a.sigma - b.sigma).map(({ player }) => player));
});

test("the keyboard alone chooses a player and reads the curve, which is that of history", async (t) => {
  const page = await open(t, sample);
  const player = ranking[5];
  await page.keyboard.press("Tab");
  await page.keyboard.type(player);
  for (let presses = 0; presses < 8; presses += 1) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.getAttribute("#standings button", "aria-pressed"), "true");
  assert.equal(await page.locator("#chart .curve").count(), 4);
  assert.equal(await page.locator("#chart .band").count(), 4);

  await page.keyboard.press("Tab");
  await page.keyboard.press("End");
  for (let presses = 0; presses < 7; presses += 1) await page.keyboard.press("ArrowLeft");
  const date = await page.innerText("#chart-time");
  /** @type {{player: string, time: string, mu: number, sigma: number}[]} */
  const history = JSON.parse(trueskill("history", SAMPLE, "--format", "json")).ratings;
  const point = history.findLast((rating) => rating.player === player && rating.time <= date);
  assert.equal(await page.locator("#legend .note").last().innerText(), `${point?.mu.toFixed(2)} ± ${point?.sigma.toFixed(2)}`);

  await page.locator("#legend button").first().press("Enter");
  assert.equal(await page.locator("#chart .curve").count(), 3);
});

test("the head-to-head agrees with predict", async (t) => {
  for (const model of [["--published", "--draw-probability", "0.25", "--gamma", "0.05"], ["--fit"]]) {
    const page = await open(t, report("model.html", SAMPLE, ...model));
    for (const [first, second] of [[ranking[1], ranking[0]], [ranking[0], ranking[13]]]) {
      await page.fill("#first", first);
      await page.fill("#second", second.toLowerCase().slice(0, -1));
      const shown = await page.$$eval("[data-chance]", (all) => all.map((one) => Number(one.getAttribute("data-chance"))));
      const { win, draw } = JSON.parse(trueskill("predict", SAMPLE, ...model, "--team", first, "--team", second, "--format", "json"));
      [win[0], draw, win[1]].forEach((chance, index) => assert.ok(Math.abs(shown[index] - chance) < 1e-12, `${shown}`));
    }
  }
});

test("names stay text, and a long leaderboard unfolds", async (t) => {
  const awkward = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!--", "{{ title }}", "x".repeat(200)];
  const rows = [...awkward, ...Array.from({ length: 30 }, (_, n) => `p${n}`)].map((name) => `${name},Ana\n`);
  writeFileSync(scratch("names.csv"), `winner,loser\n${rows.join("")}Ana,${awkward[1]}\n`);
  const page = await open(t, report("names.html", scratch("names.csv"), "--title", awkward[0]), { viewport: { width: 360, height: 700 } });
  assert.equal(await page.innerText("h1"), awkward[0]);
  assert.equal(await page.innerText("#shown"), "Showing 15 of 36");
  await page.click("#more");
  const shown = await names(page);
  assert.deepEqual(awkward.filter((name) => !shown.includes(name)), []);
  assert.equal(await page.locator("#upsets b").first().innerText(), "Ana");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("nothing overflows or overlaps on a phone or a laptop, in light or dark", async (t) => {
  for (const [width, colorScheme] of /** @type {const} */ ([[320, "dark"], [768, "light"], [1024, "dark"], [1440, "light"]])) {
    const page = await open(t, sample, { viewport: { width, height: 800 }, colorScheme });
    await page.waitForSelector("#chart .curve");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    assert.deepEqual(await overlaps(page, "#chart text"), []);
    assert.deepEqual(await overlaps(page, "section"), []);
    const red = await page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)?.[0]));
    assert.equal(red < 128, colorScheme === "dark");
  }
});
