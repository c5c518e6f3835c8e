// Replays a recorded run. Every number and every path comes from the recording.

/**
 * @typedef {object} Plot A belief or a message, ready to show.
 * @property {string} caption
 * @property {string} path In a box of 100 by 100.
 * @property {string[]} [weights] For a variable with few states.
 * @property {string} [text] For any other.
 * @property {number} [shade] The tint of a circle in a grid.
 * @property {[number, string][]} [ticks] Each with its place in percent.
 *
 * @typedef {{ name: string, states: string[] | null, initial: number, exact: number | null }} Variable
 * @typedef {{ edge: number, variable: number, forward: boolean, symbol: string, plot: number }} Message
 *
 * @typedef {object} Step
 * @property {string} title
 * @property {string} gist
 * @property {number} sweep
 * @property {number} cursor Where the sweep lies in the convergence plot.
 * @property {string} rule
 * @property {string[]} working
 * @property {Message[]} inputs
 * @property {Message | null} message
 * @property {string | null} figure SVG markup, with all names escaped.
 * @property {[number, number][]} beliefs Pairs of variable and plot.
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {{ variables: Variable[], listed: number[], plots: Plot[], steps: Step[], sweeps: number }} */
const { variables, listed, plots, steps, sweeps } = JSON.parse(byId("recording").textContent);

const viewport = byId("graph");
const picture = /** @type {SVGSVGElement} */ (viewport.querySelector("svg"));
const edges = [...picture.querySelectorAll(".edge")];
const circles = [...picture.querySelectorAll(".variable")];
const convergence = byId("convergence").querySelector("svg");
const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
const speed = /** @type {HTMLSelectElement} */ (byId("speed"));

/** The number of steps taken. */
let position = 0;
/** @type {number | undefined} */
let timer;

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svgElement(tag, attributes) {
  const made = document.createElementNS(picture.namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  return made;
}

/** @typedef {{ parts: (Node | string)[], show: (plot: Plot) => void }} Chart */

/**
 * @param {string[]} states
 * @param {Plot | undefined} exact
 * @returns {Chart}
 */
function barChart(states, exact) {
  const grid = element("div", "states");
  const rows = states.map((state, index) => {
    const [bar, number] = [element("div", "bar"), element("span", "weight")];
    const track = element("div", "track", bar);
    if (exact?.weights) {
      const behind = element("div", "behind");
      behind.style.width = `calc(${exact.weights[index]} * 100%)`;
      track.title = `exact: ${exact.weights[index]}`;
      track.prepend(behind);
    }
    grid.append(Object.assign(element("span", "state", state), { title: state }), track, number);
    return { bar, number };
  });
  /** @param {Plot} plot */
  const show = (plot) =>
    plot.weights?.forEach((weight, index) => {
      rows[index].bar.style.width = `calc(${weight} * 100%)`;
      rows[index].number.textContent = weight;
    });
  return { parts: [grid], show };
}

/**
 * @param {string} role
 * @param {Plot} first
 * @param {Plot | undefined} exact
 * @returns {Chart}
 */
function curveChart(role, first, exact) {
  const box = svgElement("svg", { viewBox: "0 0 100 101", preserveAspectRatio: "none" });
  const curve = box.appendChild(svgElement("path", { class: `curve ${role}` }));
  const text = element("div", "value");
  const ticks = (first.ticks ?? []).map(([percent, label]) => {
    const tick = element("span", "", label);
    tick.style.left = `${percent}%`;
    return tick;
  });
  const parts = first.path ? [text, box, element("div", "ticks", ...ticks)] : [text];
  if (exact) {
    box.prepend(svgElement("path", { class: "curve exact ghost", d: exact.path }));
    parts.push(element("div", "exact-text", `exact ${exact.text}`));
  }
  /** @param {Plot} plot */
  const show = (plot) => {
    curve.setAttribute("d", plot.path);
    text.textContent = plot.text ?? "";
  };
  return { parts, show };
}

/**
 * A titled chart of one variable's belief or message.
 * @param {"belief" | "message" | "input"} role
 * @param {string} title
 * @param {Variable} variable
 * @param {Plot} plot
 */
function chart(role, title, variable, plot) {
  const exact = role === "belief" && variable.exact !== null ? plots[variable.exact] : undefined;
  const { parts, show } = plot.weights ? barChart(variable.states ?? [], exact) : curveChart(role, plot, exact);
  show(plot);
  return { figure: element("figure", `plot ${role}`, element("figcaption", "", title), ...parts), show };
}

const beliefCharts = variables.map((variable) => chart("belief", variable.name, variable, plots[variable.initial]));
const shownBeliefs = variables.map((variable) => variable.initial);

/** @param {Step | undefined} step */
function showBeliefs(step) {
  const beliefs = variables.map((variable) => variable.initial);
  for (const taken of steps.slice(0, position)) {
    taken.beliefs.forEach(([variable, plot]) => (beliefs[variable] = plot));
  }
  const changed = step?.message ? step.beliefs.map(([variable]) => variable) : [];
  beliefs.forEach((plot, variable) => {
    circles[variable].classList.toggle("changed", changed.includes(variable));
    if (plot !== shownBeliefs[variable]) {
      shownBeliefs[variable] = plot;
      beliefCharts[variable].show(plots[plot]);
      circles[variable].querySelector(".belief")?.setAttribute("d", plots[plot].path);
      circles[variable].querySelector(".shade")?.setAttribute("fill-opacity", String(plots[plot].shade));
      circles[variable].querySelector(".caption")?.replaceChildren(plots[plot].caption);
    }
  });
}

/** @param {Step | undefined} step */
function lightEdges(step) {
  const classes = edges.map(() => "edge");
  for (const { message } of steps.slice(0, position)) {
    if (message) classes[message.edge] = "edge used";
  }
  /** @type {(message: Message, role: string) => void} */
  const mark = ({ edge, forward }, role) => {
    classes[edge] = `edge ${role} ${forward ? "forward" : "backward"}`;
  };
  step?.inputs.forEach((input) => mark(input, "input"));
  if (step?.message) mark(step.message, "lit");
  edges.forEach((edge, index) => edge.setAttribute("class", classes[index]));
  if (step?.message) scrollToEdge(edges[step.message.edge]);
}

/** @param {Element} edge */
function scrollToEdge(edge) {
  const [area, view] = [edge.getBoundingClientRect(), viewport.getBoundingClientRect()];
  if (area.left < view.left || area.right > view.right || area.top < view.top || area.bottom > view.bottom) {
    viewport.scrollBy(
      (area.left + area.right - view.left - view.right) / 2,
      (area.top + area.bottom - view.top - view.bottom) / 2,
    );
  }
}

/**
 * Fills one part of the step panel, or hides it.
 * @param {string} id
 * @param {Node[]} children
 */
function fill(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).closest(".part")?.toggleAttribute("hidden", children.length === 0);
}

/** @param {Step | undefined} step */
function describe(step) {
  /** @type {(role: "input" | "message", message: Message) => HTMLElement} */
  const messageChart = (role, { symbol, variable, plot }) => chart(role, symbol, variables[variable], plots[plot]).figure;
  /** @param {string[]} texts */
  const lines = (texts) => texts.map((text) => element("div", "", text));
  /** @param {[number, number]} belief */
  const beliefChart = ([index, plot]) =>
    chart("belief", `belief in ${variables[index].name}`, variables[index], plots[plot]).figure;

  byId("step-title").textContent = step?.title ?? "Before any message";
  byId("gist").textContent = step?.gist ?? "";
  byId("introduction").hidden = step !== undefined;
  fill("rule", lines(step?.rule ? step.rule.split("\n") : []));
  fill("figure", step?.figure ? [document.createRange().createContextualFragment(step.figure)] : []);
  // The figure already shows the cavity and the result.
  const inputs = step?.inputs.filter((input) => !step.figure || input.edge !== step.message?.edge) ?? [];
  fill("inputs", inputs.map((input) => messageChart("input", input)));
  fill("working", lines(step?.working ?? []));
  const sent = step?.message ? [messageChart("message", step.message)] : [];
  fill("result", step && !step.figure ? [...sent, ...step.beliefs.slice(0, 12).map(beliefChart)] : []);
  fill("progress", step && !step.message && convergence ? [convergence.cloneNode(true)] : []);
}

/** @param {number} wanted */
function goTo(wanted) {
  position = Math.max(0, Math.min(steps.length, Math.trunc(wanted) || 0));
  const step = position > 0 ? steps[position - 1] : undefined;
  showBeliefs(step);
  lightEdges(step);
  convergence?.querySelector(".cursor")?.setAttribute("transform", `translate(${step?.cursor ?? -10})`);
  describe(step);
  /** @type {(count: number, total: number) => string} */
  const outOf = (count, total) => `${String(count).padStart(String(total).length)}/${total}`;
  const sweep = sweeps > 1 ? `  sweep ${outOf(step?.sweep ?? 0, sweeps)}` : "";
  byId("position").textContent = `step ${outOf(position, steps.length)}${sweep}`;
  scrubber.value = String(position);
  byId("first").ariaDisabled = byId("back").ariaDisabled = String(position === 0);
  byId("last").ariaDisabled = byId("next").ariaDisabled = String(position === steps.length);
}

function pause() {
  window.clearTimeout(timer);
  timer = undefined;
  byId("play").textContent = "Play";
}

function play() {
  goTo(position === steps.length ? 0 : position + 1);
  byId("play").textContent = "Pause";
  timer = window.setTimeout(play, Number(speed.value));
  if (position === steps.length) pause();
}

/** @param {number} wanted */
function jump(wanted) {
  pause();
  goTo(wanted);
}

/** The positions at which a sweep has just ended. */
const sweepEnds = [0, ...steps.flatMap((step, index) => (step.sweep === steps[index + 1]?.sweep ? [] : [index + 1]))];

/** @type {Record<string, () => void>} */
const actions = {
  first: () => jump(0),
  back: () => jump(position - 1),
  play: () => (timer === undefined ? play() : pause()),
  next: () => jump(position + 1),
  last: () => jump(steps.length),
  smaller: () => zoom(currentZoom() / 1.25),
  larger: () => zoom(currentZoom() * 1.25),
  fit: () => zoom(fittingZoom()),
};

/** @type {Record<string, () => void>} */
const keys = {
  Home: actions.first,
  ArrowLeft: actions.back,
  " ": actions.play,
  ArrowRight: actions.next,
  End: actions.last,
  ShiftArrowLeft: () => jump(sweepEnds.findLast((end) => end < position) ?? 0),
  ShiftArrowRight: () => jump(sweepEnds.find((end) => end > position) ?? position),
};

const natural = picture.viewBox.baseVal;
const currentZoom = () => picture.getBoundingClientRect().width / natural.width;
const fittingZoom = () =>
  Math.min(1.35, (viewport.offsetWidth - 8) / natural.width, (viewport.offsetHeight - 8) / natural.height);
/** Below this scale, labels are too small to read, so a large graph scrolls instead. A tinted grid is best seen whole. */
const smallestZoom = picture.querySelector(".shade") ? 0.25 : 0.66;

/** @param {number} scale */
function zoom(scale) {
  const bounded = Math.max(0.02, Math.min(4, scale));
  picture.classList.toggle("distant", bounded < 0.65);
  picture.style.width = `${natural.width * bounded}px`;
  picture.style.height = `${natural.height * bounded}px`;
}

/** `#12` in the address opens the page at step 12. */
const followAddress = () => jump(Number(location.hash.slice(1)));

Object.entries(actions).forEach(([id, action]) => byId(id).addEventListener("click", action));
scrubber.addEventListener("input", () => jump(scrubber.valueAsNumber));
edges.forEach((edge, index) =>
  edge.addEventListener("click", () => {
    const uses = steps.flatMap((step, taken) => (step.message?.edge === index ? [taken + 1] : []));
    jump(uses.find((use) => use > position) ?? uses[0] ?? position);
  }),
);
document.addEventListener("keydown", (event) => {
  const action = keys[(event.shiftKey ? "Shift" : "") + event.key];
  // Space presses a button that was reached by keyboard; after a click it still means "play".
  const isOwn = event.target === speed || (event.key === " " && document.querySelector("button:focus"));
  if (action && !isOwn && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    action();
  }
});
document.querySelectorAll("button").forEach((button) => button.addEventListener("pointerup", () => button.blur()));
window.addEventListener("hashchange", followAddress);
new ResizeObserver(() => zoom(Math.max(smallestZoom, fittingZoom()))).observe(byId("stage"));

scrubber.max = String(steps.length);
byId("beliefs").append(...listed.map((variable) => beliefCharts[variable].figure));
byId("convergence").hidden = convergence === null;
byId("exact-key").hidden = variables.every((variable) => variable.exact === null);
zoom(Math.max(smallestZoom, fittingZoom()));
followAddress();
