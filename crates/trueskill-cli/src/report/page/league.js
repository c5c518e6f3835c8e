/** The data that the command embeds in the page, and which players the reader has chosen. */

import { byId } from "./dom.js";

/**
 * @typedef {object} Player
 * @property {number} rank
 * @property {string} name
 * @property {number} rating
 * @property {number} mu
 * @property {number} sigma
 * @property {number} wins
 * @property {number} draws
 * @property {number} losses
 * @property {number | null} last The time of the last match.
 * @property {[number, number]} performance Its mean and variance in a coming match.
 * @property {number[]} curve Time, mu and sigma of each point, in `curve_units`, as steps from the point before.
 *
 * @typedef {object} League
 * @property {"dates" | "days" | "matches"} time_scale Dates count days since 1970.
 * @property {number} decimals
 * @property {[number, number]} curve_units Of time, and of skill.
 * @property {number} draw_margin
 * @property {Player[]} players Best first.
 *
 * @typedef {{time: number, mu: number, sigma: number}} Point
 */

/** @type {League} */
export const league = JSON.parse(byId("data", HTMLScriptElement).text);

export const MILLISECONDS_PER_DAY = 86_400_000;

/** @param {number} value */
export function formatSkill(value) {
  return value.toFixed(league.decimals).replace(/^-(?=.*[1-9])/, "−").replace("-", "");
}

/** @param {number} time */
export function formatTime(time) {
  if (league.time_scale !== "dates") return `${league.time_scale === "days" ? "day" : "match"} ${+time.toFixed(2)}`;
  return new Date(Math.floor(time) * MILLISECONDS_PER_DAY).toISOString().split("T")[0] ?? "";
}

/**
 * Text without letter case or accents, for searching.
 * @param {string} text
 */
export function searchable(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().trim();
}

/** @type {string[] | undefined} */
let searchableNames;

/**
 * The players whose names hold every word of the text, best first.
 * @param {string} text
 */
export function findPlayers(text) {
  const words = searchable(text).split(/\s+/);
  const names = (searchableNames ??= league.players.map((player) => searchable(player.name)));
  return league.players.filter((_, index) => words.every((word) => names[index]?.includes(word)));
}

/**
 * @param {Player} player
 * @returns {Point[]}
 */
export function curveOf({ curve }) {
  const [timeUnit, skillUnit] = league.curve_units;
  const points = [];
  for (let index = 0, time = 0, mu = 0, sigma = 0; index < curve.length; index += 3) {
    time += curve[index] ?? 0;
    mu += curve[index + 1] ?? 0;
    sigma += curve[index + 2] ?? 0;
    points.push({ time: time * timeUnit, mu: mu * skillUnit, sigma: sigma * skillUnit });
  }
  return points;
}

const SERIES_COLOURS = 6;
const regulars = league.players.filter(({ wins, draws, losses }) => wins + draws + losses >= 10);

/** Whom the page opens with: the best, but if possible not someone with a match or two to show. */
export const featured = (regulars.length >= 3 ? regulars : league.players).slice(0, 3);

/**
 * The chosen players in the order they were chosen, each with the number of its colour.
 * @type {Map<Player, number>}
 */
export const chosen = new Map(featured.map((player, colour) => [player, colour]));

/**
 * Chooses a player or takes the choice back. With every colour in use, the oldest choice gives way.
 * @param {Player} player
 */
export function toggle(player) {
  if (!chosen.delete(player)) {
    const [oldest] = chosen.keys();
    if (oldest && chosen.size === SERIES_COLOURS) chosen.delete(oldest);
    let colour = 0;
    while ([...chosen.values()].includes(colour)) colour += 1;
    chosen.set(player, colour);
  }
  document.dispatchEvent(new Event("choice"));
}

/**
 * The inline style that gives an element a player's colour, if the player is chosen.
 * @param {Player} player
 */
export function seriesStyle(player) {
  return chosen.has(player) ? `--series: var(--series-${chosen.get(player)})` : "";
}
