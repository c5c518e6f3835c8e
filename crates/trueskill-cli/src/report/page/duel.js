/** The head-to-head forecast. */

import { byId, html } from "./dom.js";
import { chosen, featured, findPlayers, league, searchable } from "./league.js";

/** @import { Player } from "./league.js" */

const SUGGESTIONS = 50;

/**
 * The standard normal distribution function, by its series Φ(z) = 1/2 + φ(z) Σ z^(2n+1) / (2n+1)!!.
 * @param {number} z
 */
function normalCdf(z) {
  if (!(Math.abs(z) < 8.5)) return z > 0 ? 1 : 0;
  let sum = 0;
  for (let term = z, odd = 3; sum + term !== sum; odd += 2) {
    sum += term;
    term *= (z * z) / odd;
  }
  return Math.min(1, Math.max(0, 0.5 + (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI)));
}

/**
 * The chances that the first wins, that they draw, and that the second wins. The command supplies the
 * performances and the margin, so this is all the inference that the page holds.
 * @param {Player} first
 * @param {Player} second
 */
function chancesOf({ performance: [meanA, varianceA] }, { performance: [meanB, varianceB] }) {
  const spread = Math.sqrt(varianceA + varianceB);
  const win = normalCdf((meanA - meanB - league.draw_margin) / spread);
  const loss = normalCdf((meanB - meanA - league.draw_margin) / spread);
  return [win, league.draw_margin > 0 ? Math.max(0, 1 - win - loss) : 0, loss];
}

/** @param {number} chance */
function formatChance(chance) {
  return chance < 0.005 ? "<1%" : chance >= 0.995 ? ">99%" : `${Math.round(100 * chance)}%`;
}

/**
 * The player that a field names, wholly or as the only match. Also offers the matches as suggestions.
 * @param {HTMLInputElement} field
 */
function playerIn(field) {
  const found = findPlayers(field.value);
  const options = found.slice(0, SUGGESTIONS).map(({ name }) => html("option", { value: name }));
  field.list?.replaceChildren(...options);
  field.ariaInvalid = String(found.length === 0);
  const typed = searchable(field.value);
  const exact = found.find(({ name }) => name === field.value) ?? found.find(({ name }) => searchable(name) === typed);
  return exact ?? (found.length === 1 ? found[0] : undefined);
}

export function startDuel() {
  const fields = ["first", "second"].map((id) => byId(id, HTMLInputElement));
  const [odds, chances] = [byId("odds", HTMLElement), byId("chances", HTMLElement)];

  function render() {
    const [first, second] = fields.map(playerIn);
    if (!first || !second || first === second) {
      odds.replaceChildren(html("span", { style: "flex: 1; --series: var(--rule)" }));
      chances.replaceChildren(html("div", {}, "Type the names of two players."));
      return;
    }
    // A player keeps the colour of its curve; any other takes a colour that no curve or opponent has.
    const spare = [0, 1, 2, 3, 4, 5].filter((colour) => ![...chosen.values()].includes(colour));
    const colourOf = (/** @type {Player} */ player) => {
      const colour = chosen.get(player) ?? spare.shift();
      return colour === undefined ? "var(--ink)" : `var(--series-${colour})`;
    };
    const colours = [colourOf(first), "var(--neutral)", colourOf(second)];
    const outcomes = chancesOf(first, second)
      .map((chance, index) => ({ chance, colour: colours[index], player: [first, undefined, second][index] }))
      .filter(({ player }) => player ?? league.draw_margin > 0);
    odds.replaceChildren(
      ...outcomes.map(({ chance, colour }) => html("span", { style: `flex: ${chance}; --series: ${colour}` })),
    );
    chances.replaceChildren(
      ...outcomes.map(({ chance, player }) => {
        const label = player ? [html("bdi", {}, player.name), " wins"] : ["draw"];
        return html("div", { "data-chance": chance }, html("b", {}, formatChance(chance)), ...label);
      }),
    );
  }

  fields.forEach((field, index) => {
    field.value = featured[index]?.name ?? "";
    field.addEventListener("input", render);
    field.addEventListener("focus", () => field.select());
  });
  document.addEventListener("choice", render);
  render();
}
