// A line plot over time, which can be read with the pointer or the arrow keys.

import { fill, h, svg } from "../dom.js";
import { clock, day } from "../format.js";
import { t } from "../i18n.js";

/** @import { Child } from "../dom.js" */
/** @typedef {{label: string, colour: number, values: (number | null)[], isDashed?: boolean}} Series */
/**
 * @typedef {object} Plot
 * @property {string} title
 * @property {Child} headline
 * @property {Date[]} times Where each period starts.
 * @property {Series[]} series
 * @property {(value: number) => string} format
 * @property {number} [top] The end of the scale, if it is fixed.
 * @property {{index: number, label: string}[]} changes
 * @property {string} nothing What to say if there are no values.
 */

const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [170, 58, 8, 18, 22];
const LONGEST_GAP = 4;
const DAY_MS = 86_400_000;

/** @param {number} most The scale ends at a number whose half is round too. */
function roundTop(most) {
  if (most <= 0) return 1;
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= most) ?? 10);
}

/**
 * The indexes that have values, cut at long gaps, across which a line would claim a trend.
 * @param {(number | null)[]} values
 */
function stretches(values) {
  /** @type {number[][]} */
  const found = [];
  let last = Number.NEGATIVE_INFINITY;
  for (const [index, value] of values.entries()) {
    if (value === null) continue;
    if (index - last > LONGEST_GAP) found.push([]);
    found[found.length - 1].push(index);
    last = index;
  }
  return found;
}

/** @param {Plot} plot */
export function linePlot(plot) {
  const { times, series, format } = plot;
  const values = series.flatMap((each) => each.values.filter((value) => value !== null));
  const top = plot.top ?? roundTop(Math.max(0, ...values));
  const drawing = svg("svg", {
    height: HEIGHT,
    role: "img",
    tabindex: 0,
    "aria-label": t("{title} over time; the arrow keys read it", { title: plot.title }),
  });
  const cursor = svg("line", { class: "cursor", y1: TOP, y2: HEIGHT - BOTTOM, visibility: "hidden" });
  const tip = h("div", { class: "tip", "aria-live": "polite" });
  const last = times.length - 1;
  let [width, at] = [0, last];
  const x = (/** @type {number} */ index) => LEFT + ((width - LEFT - RIGHT) * index) / Math.max(1, last);
  const y = (/** @type {number} */ value) => TOP + (HEIGHT - TOP - BOTTOM) * (1 - value / top);

  /** @param {Series} each */
  function trace({ values, colour, isDashed }) {
    const parts = stretches(values).map((stretch) => {
      const points = stretch.map((index) => [x(index), y(values[index] ?? 0)]);
      const isDotted = points.length < (isDashed ? 0 : 10);
      return [
        svg("polyline", { class: isDashed ? "trace dashed" : "trace", points: points.join(" ") }),
        isDotted && points.map(([cx, cy]) => svg("circle", { class: "dot", cx, cy, r: 3 })),
      ];
    });
    return svg("g", { class: `series-${colour}` }, parts);
  }

  function axes() {
    const isLong = +times[last] - +times[0] > 2 * DAY_MS;
    const levels = [0, top / 2, top].map((value) => [
      svg("line", { class: "grid", x1: LEFT, x2: width - RIGHT, y1: y(value), y2: y(value) }),
      values.length > 0 &&
        svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, value ? format(value) : "0"),
    ]);
    const dates = [0, Math.round(last / 2), last].map((index, place) =>
      svg(
        "text",
        { x: x(index), y: HEIGHT - 4, "text-anchor": ["start", "middle", "end"][place] },
        isLong ? day(times[index]).slice(5) : clock(times[index]),
      ),
    );
    return [levels, dates];
  }

  function draw() {
    width = drawing.clientWidth;
    if (!width) return;
    const changes = plot.changes.map(({ index, label }) => [
      svg("line", { class: "change", x1: x(index), x2: x(index), y1: TOP - 4, y2: HEIGHT - BOTTOM }),
      svg("text", { x: x(index), y: TOP - 8, "text-anchor": "middle" }, label),
    ]);
    const nothing = svg("text", { x: x(last / 2), y: y(top * 0.7), "text-anchor": "middle" }, plot.nothing);
    fill(drawing, axes(), values.length ? [changes, cursor, series.map(trace)] : nothing);
  }

  /** @param {number} index */
  function read(index) {
    at = Math.max(0, Math.min(last, index));
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${x(at)}`);
    cursor.setAttribute("visibility", "visible");
    const lines = series.flatMap(({ label, colour, values: { [at]: value } }) =>
      value === null
        ? []
        : h(
            "div",
            `line series-${colour}`,
            h("span", "swatch"),
            h("span", "grow cut", label),
            h("b", {}, format(value)),
          ),
    );
    tip.className = at > last / 2 ? "tip left" : "tip right";
    fill(tip, h("div", "faint", `${day(times[at])} ${clock(times[at])}`), lines.length ? lines : plot.nothing);
  }

  function leave() {
    cursor.setAttribute("visibility", "hidden");
    fill(tip);
  }

  drawing.addEventListener("pointermove", (event) => {
    const offset = event.clientX - drawing.getBoundingClientRect().left;
    read(Math.round(((offset - LEFT) / (width - LEFT - RIGHT)) * last));
  });
  drawing.addEventListener("keydown", (event) => {
    const index = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    read(index);
  });
  drawing.addEventListener("focus", () => read(at));
  for (const name of ["pointerleave", "blur"]) drawing.addEventListener(name, leave);
  const figure = h(
    "figure",
    "card padded plot",
    h("figcaption", {}, h("h3", {}, plot.title), h("div", "line", plot.headline)),
    drawing,
    tip,
  );
  new ResizeObserver(draw).observe(figure);
  return figure;
}
