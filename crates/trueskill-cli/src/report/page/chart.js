/** Skill curves of the chosen players, with a cursor for the pointer and the arrow keys. */

import { numberTicks, timeTicks } from "./axes.js";
import { byId, html, svg } from "./dom.js";
import { chosen, curveOf, formatSkill, formatTime, seriesStyle, toggle } from "./league.js";

/** @import { Point } from "./league.js" */

const MARGIN = { top: 8, right: 10, bottom: 22, left: 38 };

/**
 * The least and the greatest value, kept apart so that they can span an axis.
 * @param {number[]} values
 * @returns {[number, number]}
 */
function extentOf(values) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  return low < high ? [low, high] : [low - 1, high + 1];
}

/**
 * The grid, bands and curves, and the scales that place them.
 * @param {{style: string, points: Point[]}[]} series
 * @param {DOMRect} size
 */
function plot(series, { width, height }) {
  const points = series.flatMap((one) => one.points);
  const [start, end] = extentOf(points.map(({ time }) => time));
  const [low, high] = extentOf(points.flatMap(({ mu, sigma }) => [mu - sigma, mu + sigma]));
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (/** @type {number} */ time) => MARGIN.left + ((time - start) / (end - start)) * (right - MARGIN.left);
  const y = (/** @type {number} */ skill) => bottom - ((skill - low) / (high - low)) * (bottom - MARGIN.top);
  const trace = (/** @type {Point[]} */ along, /** @type {number} */ sigmas) =>
    along.flatMap(({ time, mu, sigma }) =>
      // A lone point gets a little width, so that its band shows.
      (along.length === 1 ? [-3, 3] : [0]).map(
        (shift) => `${(x(time) + shift).toFixed(1)},${y(mu + sigmas * sigma).toFixed(1)}`,
      ),
    );
  const shapes = [
    ...numberTicks(low, high, 7).flatMap(({ value, label }) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: MARGIN.left - 7, y: y(value) + 4, "text-anchor": "end" }, label),
    ]),
    ...timeTicks(start, end, Math.max(2, width / 75)).map(({ value, label }) =>
      svg("text", { x: x(value), y: height - 5, "text-anchor": x(value) > width - 28 ? "end" : "middle" }, label),
    ),
    ...series.map(({ style, points }) =>
      svg("polygon", { class: "band", style, points: [...trace(points, 1), ...trace(points, -1).reverse()].join(" ") }),
    ),
    ...series.map(({ style, points }) => svg("polyline", { class: "curve", style, points: trace(points, 0).join(" ") })),
  ];
  return { shapes, x, y, bottom };
}

export function startChart() {
  const chart = byId("chart", SVGSVGElement);
  const legend = byId("legend", HTMLElement);
  /** Every time at which a chosen player has a point, and the position of the cursor among them. */
  let stops = /** @type {{time: number, x: number}[]} */ ([]);
  let cursor = -1;
  let showCursor = () => {};

  function render() {
    const series = [...chosen.keys()].map((player) => {
      const [style, reading] = [seriesStyle(player), html("span", { class: "note" })];
      const dot = html("span", { class: "dot" });
      const button = html("button", { style, title: "Remove" }, dot, html("bdi", {}, player.name), reading);
      button.addEventListener("click", () => {
        toggle(player);
        chart.focus({ preventScroll: true });
      });
      return { style, reading, button, points: curveOf(player) };
    });
    legend.replaceChildren(...series.map(({ button }) => html("li", {}, button)));
    const times = [...new Set(series.flatMap(({ points }) => points.map(({ time }) => time)))].sort((a, b) => a - b);
    const overlay = svg("g");
    const drawn = times.length > 0 ? plot(series, chart.getBoundingClientRect()) : undefined;
    const empty = svg("text", { x: "50%", y: "50%", "text-anchor": "middle" }, "Choose a player who has played.");
    chart.replaceChildren(...(drawn?.shapes ?? [empty]), overlay);
    stops = times.map((time) => ({ time, x: drawn?.x(time) ?? 0 }));
    cursor = -1;

    showCursor = () => {
      const stop = stops[cursor];
      byId("chart-time", HTMLElement).textContent = stop ? formatTime(stop.time) : "";
      overlay.replaceChildren();
      if (!drawn) return;
      if (stop) overlay.append(svg("line", { class: "cursor", x1: stop.x, x2: stop.x, y1: 0, y2: drawn.bottom }));
      for (const { style, reading, points } of series) {
        const point = points.filter(({ time }) => !stop || time <= stop.time).at(-1);
        reading.textContent = point ? `${formatSkill(point.mu)} ± ${formatSkill(point.sigma)}` : "not yet";
        if (point) {
          overlay.append(svg("circle", { class: "marker", style, r: 4, cx: drawn.x(point.time), cy: drawn.y(point.mu) }));
        }
      }
    };
    showCursor();
  }

  /** @param {number} position */
  function moveCursor(position) {
    cursor = position;
    showCursor();
  }

  /** @param {PointerEvent} event */
  function follow(event) {
    const pointer = event.clientX - chart.getBoundingClientRect().left;
    const distances = stops.map(({ x }) => Math.abs(x - pointer));
    moveCursor(distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Infinity)));
  }

  chart.addEventListener("pointerdown", follow);
  chart.addEventListener("pointermove", follow);
  chart.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && moveCursor(-1));
  chart.addEventListener("blur", () => moveCursor(-1));
  chart.addEventListener("keydown", (event) => {
    const [last, step] = [stops.length - 1, Math.ceil(stops.length / 100)];
    const from = cursor < 0 ? last : cursor;
    /** @type {Record<string, number>} */
    const targets = { ArrowLeft: from - step, ArrowRight: from + step, Home: 0, End: last };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    moveCursor(Math.max(0, Math.min(last, target)));
  });
  document.addEventListener("choice", render);
  // It also reports the first size, which draws the chart.
  new ResizeObserver(render).observe(chart);
}
