// Builds a page with one of the workspace's programs, and opens it in the Chromium found on PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "factorgraph-pages-"));

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((place) => join(place, name))).find(existsSync);
  assert.ok(found, `none of ${names.join(", ")} is on PATH`);
  return found;
}

const browser = await chromium.launch({ executablePath: findChromium() });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * A path in a folder that is removed when the tests end.
 * @param {string} name
 */
export function scratch(name) {
  return join(folder, name);
}

/**
 * Runs `cargo run` at the root of the workspace, and returns what the program prints.
 * @param {...string} args
 */
export function cargoRun(...args) {
  return execFileSync("cargo", ["run", "--quiet", ...args], { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });
}

/**
 * Opens a file. The test fails if the page throws, logs an error, opens a dialog or asks for another file.
 * @param {import("node:test").TestContext} test
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function open(test, file, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
  const address = pathToFileURL(file).href;
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url() !== address && faults.push(`requested ${request.url()}`));
  page.on("dialog", (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

/**
 * The pairs of elements matching a selector whose boxes overlap, by their text.
 * @param {import("playwright-core").Page} page
 * @param {string} selector
 */
export function overlaps(page, selector) {
  return page.$$eval(selector, (elements) => {
    const boxes = elements.map((element) => element.getBoundingClientRect());
    /** @type {(a: DOMRect, b: DOMRect) => boolean} */
    const meet = (a, b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    /** @param {number} index */
    const name = (index) => elements[index].textContent || elements[index].tagName;
    return boxes.flatMap((a, i) => boxes.slice(0, i).flatMap((b, j) => (meet(a, b) ? [[name(i), name(j)]] : [])));
  });
}
