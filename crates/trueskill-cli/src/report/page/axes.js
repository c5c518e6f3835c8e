/** Round values to mark on an axis. */

import { MILLISECONDS_PER_DAY, league } from "./league.js";

/** @typedef {{value: number, label: string}} Tick */

/**
 * At most about `count` ticks, at multiples of 1, 2 or 5 times a power of ten.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @param {number} leastStep
 * @returns {Tick[]}
 */
export function numberTicks(low, high, count, leastStep = 0) {
  const rough = Math.max((high - low) / count, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => {
    const value = Number(((first + index) * step).toPrecision(12));
    return { value, label: String(value).replace(/^-/, "−") };
  });
}

/**
 * Years, months or days, whichever suit the span.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 * @returns {Tick[]}
 */
export function timeTicks(low, high, count) {
  if (league.time_scale !== "dates") return numberTicks(low, high, count, league.time_scale === "matches" ? 1 : 0);
  const dateOf = (/** @type {number} */ days) => new Date(days * MILLISECONDS_PER_DAY);
  const label = (/** @type {number} */ days, /** @type {Intl.DateTimeFormatOptions} */ parts) =>
    dateOf(days).toLocaleDateString("en-GB", { ...parts, timeZone: "UTC" });
  if (high - low < 62) {
    const days = numberTicks(low, high, count, 1);
    return days.map(({ value }) => ({ value, label: label(value, { day: "numeric", month: "short" }) }));
  }
  const roughMonths = (high - low) / 30.44 / count;
  const steps = [1, 2, 3, 6, 12, 24, 60, 120, 240, 300, 600, 1200, 2400, 6000];
  const months = steps.find((step) => step >= roughMonths) ?? 12_000;
  const ticks = [];
  for (let month = Math.floor((dateOf(low).getUTCFullYear() * 12) / months) * months; ; month += months) {
    const value = new Date(0).setUTCFullYear(0, month, 1) / MILLISECONDS_PER_DAY;
    if (!(value <= high)) return ticks;
    if (value >= low) {
      ticks.push({ value, label: label(value, months < 12 ? { month: "short", year: "numeric" } : { year: "numeric" }) });
    }
  }
}
