// Opens the page of every run of every lesson.

import assert from "node:assert/strict";
import { test } from "node:test";

import { cargoRun, open, overlaps, scratch } from "./browser.js";

/** Each lesson's runs, with a belief that the page must end on. */
const lessons = {
  hotel_murder: { murder: "part-timer: 60%" },
  sum_product: { chain: "yes: 62%", causes: "yes: 78%", explaining: "yes: 57%", factors: "yes: 54%" },
  hidden_markov: { sums: "sun: 71%", maxima: "cloud: 48%" },
  loopy_grid: { picture: "ink: 99%", oscillation: "yes: 95%", damped: "yes: 51%", echo: "yes: 96%" },
  gaussian_chain: { boat: "N(1.53, 0.723)", product: "N(14, 0.8)", sum: "N(16, 1.3)" },
  truncation: { win: "N(3.32, 3.69)", draw: "N(-0.0413, 0.33)" },
  trueskill_match: { match: "N(32.8, 43.7)" },
  trueskill_league: { circle: "N(25, " },
};

for (const [lesson, runs] of Object.entries(lessons)) {
  for (const [run, answer] of Object.entries(runs)) {
    test(`${lesson}, ${run}: steps to its answer, and nothing overlaps`, async (t) => {
      const file = scratch(`${lesson}-${run}.html`);
      const text = cargoRun("--example", lesson, "--", "--run", run, "--html", file, "--trace");
      const listed = /the page shows: (.*)\./.exec(text)?.[1].split(", ") ?? [run];
      assert.deepEqual(listed, Object.keys(runs));

      const page = await open(t, file, { reducedMotion: "reduce" });
      await page.keyboard.press("ArrowRight");
      assert.equal(await page.textContent("#step-title"), /^1\. (.*)$/m.exec(text)?.[1]);
      assert.equal(await page.locator(".edge.lit").count(), 1);

      await page.keyboard.press("End");
      const labels = await page.locator("#graph text").allTextContents();
      assert.ok(labels.some((label) => label.includes(answer)), `${answer} is not among ${labels.join("; ")}`);
      assert.deepEqual(await overlaps(page, "#graph text, #graph rect, #graph circle:not(.shade)"), []);
      assert.deepEqual(await overlaps(page, "#figure text"), []);
      assert.deepEqual(await overlaps(page, "#convergence text, #beliefs :is(.ticks span, .value, figcaption)"), []);
    });
  }
}
