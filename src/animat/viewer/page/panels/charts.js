// Line charts of measures, populations and mean needs. A line is a list of `[tick, value]`, broken at nulls.

import { download } from "../connection.js";
import { byId, html, render, svg } from "../dom.js";
import { exact, heading, percent, short, whole } from "../widgets.js";

const MOST_LINES = 12;
const MEASURE_COLOR = "#6cb8ff";
const FORMER_COLOR = "#8d9baa"; // of a template that an edit has removed
const valuesOf = (points) => points.map(([, value]) => value).filter((value) => value !== null);

/** A round number at or above `value`. */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return unit * [1, 2, 4, 6, 8, 10].find((multiple) => unit * multiple >= value);
}

function unbroken(points) {
  const runs = [[]];
  for (const point of points) point[1] === null ? runs.push([]) : runs.at(-1).push(point);
  return runs.filter((run) => run.length);
}

export class Charts {
  #drawn = null;

  constructor(app) {
    this.app = app;
  }

  /** `lines` are colors with points, `height` takes a value to its share of the chart, and `rules` are labeled. */
  #chart(name, caption, lines, height, rules) {
    const { charts, status } = this.app;
    const [first, last] = charts.span;
    const across = (tick) => (tick - first) / (last - first || 1);
    const upright = (tick) => ({ x1: across(tick), x2: across(tick), y1: 0, y2: 1 });
    // The first point is given twice, so that one which stands alone is a dot.
    const stroke = (run) => [run[0], ...run].map(([tick, value]) => [across(tick), 1 - height(value)]);
    const line = ([color, points]) =>
      unbroken(points).map((run) => svg("polyline", { points: stroke(run).join(" "), stroke: color }));
    const mark = ([tick, text]) =>
      html("span.change", { title: `tick ${whole(tick)}: ${text}`, style: { left: percent(across(tick)) } });
    return html(
      "figure.chart",
      caption ?? html("figcaption", { title: name }, name),
      html(
        "div.plot",
        rules.map((value) => html("span.rule", { style: { bottom: percent(height(value)) } }, short(value))),
        svg(
          "svg",
          { viewBox: "0 0 1 1", preserveAspectRatio: "none", role: "img", "aria-label": name },
          lines.slice(0, MOST_LINES).map(line),
          !status.live && svg("line.now", upright(status.tick)),
        ),
        charts.marks.map(mark),
      ),
    );
  }

  #colored(lines) {
    return lines.map(([template, points]) => [this.app.lookOf(template)?.color ?? FORMER_COLOR, points]);
  }

  #measure([name, points]) {
    const known = valuesOf(points);
    if (!known.length) return null;
    const [low, high] = [Math.min(...known), Math.max(...known)];
    const height = (value) => (value - low) / (high - low || 1);
    const [tick, value = null] = points.findLast(([tick]) => tick <= this.app.status.tick) ?? [];
    const text = value === null ? name : `${name}: ${exact(value)}`;
    const title = value === null ? name : `${text}, as measured on tick ${whole(tick)}`;
    const caption = html("figcaption", { title }, text);
    return this.#chart(name, caption, [[MEASURE_COLOR, points]], height, [high, low]);
  }

  #population() {
    const { app } = this;
    const lines = Object.entries(app.charts.counts).filter(
      ([template, points]) => new Set(valuesOf(points)).size > 1 || app.lookOf(template)?.creature,
    );
    if (!lines.length) return null;
    const top = ceiling(lines.reduce((most, [, points]) => Math.max(most, ...valuesOf(points)), 4));
    // Square roots keep a few hunters visible beside a great herd.
    const rules = [top, Math.round(top / 4), 0];
    return this.#chart("Count", null, this.#colored(lines), (count) => Math.sqrt(count / top), rules);
  }

  draw() {
    const { app } = this;
    const { charts } = app;
    if (charts === this.#drawn) return;
    this.#drawn = charts;
    const needs = Object.entries(charts.needs).map(([need, means]) =>
      this.#chart(`Mean ${need}`, null, this.#colored(Object.entries(means)), (mean) => mean, [1, 0]),
    );
    const measures = Object.entries(charts.measures).map((each) => this.#measure(each));
    const onclick = () => download(app, "charts", "csv");
    render(
      byId("charts"),
      heading("Over time", `ticks ${charts.span.map(whole).join(" to ")}`),
      this.#population(),
      html("div.small", measures, needs),
      html("button.small", { onclick }, "Download CSV"),
    );
  }
}
