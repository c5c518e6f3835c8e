/** The table: search, sort, and choosing players. */

import { byId, html } from "./dom.js";
import { chosen, findPlayers, formatSkill, formatTime, league, seriesStyle, toggle } from "./league.js";

/** @import { Player } from "./league.js" */

const FIRST_ROWS = 15;
const MORE_ROWS = 100;

/**
 * How each column sorts, and which way its first click does.
 * @type {Record<string, [(a: Player, b: Player) => number, number]>}
 */
const SORTS = {
  rank: [(a, b) => a.rank - b.rank, 1],
  name: [(a, b) => collator.compare(a.name, b.name), 1],
  rating: [(a, b) => a.rating - b.rating, -1],
  mu: [(a, b) => a.mu - b.mu, -1],
  sigma: [(a, b) => a.sigma - b.sigma, 1],
  wins: [(a, b) => a.wins - b.wins, -1],
  last: [(a, b) => (a.last ?? -Number.MAX_VALUE) - (b.last ?? -Number.MAX_VALUE), -1],
};
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * @param {Player} player
 * @param {[number, number]} extent The skills at the two ends of the uncertainty bars.
 */
function standingRow(player, [low, high]) {
  const percent = (/** @type {number} */ skill) => (100 * skill) / (high - low);
  const bar = (/** @type {number} */ reach) =>
    html("span", { style: `left: ${percent(player.mu - reach - low)}%; width: ${percent(2 * reach)}%` });
  const button = html("button", {}, html("span", { class: "dot" }), html("bdi", {}, player.name));
  button.addEventListener("click", () => toggle(player));
  const row = html(
    "tr",
    {},
    html("td", { class: "rank" }, String(player.rank)),
    html("th", { class: "name", scope: "row" }, button),
    html("td", { class: "rating" }, formatSkill(player.rating)),
    html("td", { class: "skill" }, formatSkill(player.mu)),
    html("td", { class: "spread" }, formatSkill(player.sigma)),
    html("td", { class: "range", "aria-hidden": "true" }, html("div", {}, bar(3 * player.sigma), bar(player.sigma))),
    html("td", { class: "record" }, `${player.wins}–${player.draws}–${player.losses}`),
    html("td", { class: "last" }, player.last === null ? "never" : formatTime(player.last)),
  );
  const showChoice = () => {
    row.style.cssText = seriesStyle(player);
    button.setAttribute("aria-pressed", String(chosen.has(player)));
  };
  showChoice();
  return { row, button, showChoice };
}

export function startLeaderboard() {
  const search = byId("search", HTMLInputElement);
  const more = byId("more", HTMLButtonElement);
  const sorters = [...byId("leaderboard", HTMLElement).querySelectorAll("thead button")];
  let [column, direction, limit] = ["rating", -1, FIRST_ROWS];
  /** @type {ReturnType<typeof standingRow>[]} */
  let rows = [];

  function render() {
    const compare = SORTS[column]?.[0] ?? (() => 0);
    const found = findPlayers(search.value).sort((a, b) => direction * compare(a, b));
    const shown = found.slice(0, limit);
    const low = shown.reduce((least, player) => Math.min(least, player.rating), Infinity);
    const high = shown.reduce((most, player) => Math.max(most, player.mu + 3 * player.sigma), -Infinity);
    rows = shown.map((player) => standingRow(player, [low, high]));
    byId("standings", HTMLElement).replaceChildren(...rows.map(({ row }) => row));
    more.hidden = shown.length === found.length;
    const count = found.length.toLocaleString("en");
    const isWhole = shown.length === league.players.length;
    byId("shown", HTMLElement).textContent =
      found.length === 0 ? "No name matches." : isWhole ? "" : `Showing ${shown.length} of ${count}`;
    for (const sorter of sorters) {
      const isActive = sorter.getAttribute("data-sort") === column;
      if (sorter.parentElement) {
        sorter.parentElement.ariaSort = isActive ? (direction > 0 ? "ascending" : "descending") : null;
      }
    }
  }

  for (const sorter of sorters) {
    sorter.addEventListener("click", () => {
      const clicked = sorter.getAttribute("data-sort") ?? column;
      direction = clicked === column ? -direction : (SORTS[clicked]?.[1] ?? 1);
      column = clicked;
      render();
    });
  }
  search.addEventListener("input", () => {
    limit = FIRST_ROWS;
    render();
  });
  more.addEventListener("click", () => {
    const firstNew = limit;
    limit += Math.max(MORE_ROWS, limit);
    render();
    rows[firstNew]?.button.focus({ preventScroll: true });
  });
  document.addEventListener("choice", () => rows.forEach(({ showChoice }) => showChoice()));
  render();
}
