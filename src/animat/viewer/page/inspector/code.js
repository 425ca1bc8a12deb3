// Why a creature's functions made it act: the calls that they made, and their source with the path taken.

import { html } from "../dom.js";
import { heading, whole } from "../widgets.js";

// Of the steps that a loop makes on one line, this many of the last are shown.
const MOST_ON_A_LINE = 4;

// Jupyter gives each cell a temporary file, named by a hash.
const CELL = /ipykernel_\d+[\\/]\d+\.py$|^<ipython-input-/;

const nameOf = (file) => (CELL.test(file) ? "notebook cell" : file.split(/[\\/]/).pop());
const verdict = (held) => held !== null && html("b", { class: held ? "yes" : "no" }, held ? "yes" : "no");
const remark = (text) => html("p.note", text[0].toUpperCase(), text.slice(1), ".");
const place = ({ function: name, file, line }) =>
  html("div.note", { title: file }, `${name} · ${nameOf(file)}:${line}`);

const call = (made) =>
  html(
    "div.call",
    html("code", made.text ?? made.method),
    place(made),
    made.conditions.map(({ text, held }) => html("div.step", html(held === null ? "span.note" : "code", text), verdict(held))),
    made.note && remark(made.note),
  );

/** The text of a step is repeated only if its line has others. */
function stepsOn(steps) {
  const isMixed = new Set(steps.map(({ text }) => text)).size > 1;
  const hidden = steps.length - MOST_ON_A_LINE;
  return [
    hidden > 0 && html("div.step", `${whole(hidden)} earlier`),
    steps
      .slice(-MOST_ON_A_LINE)
      .map(({ kind, text, values, held }) =>
        html(
          "div.step",
          isMixed && html("code", kind === "return" ? "returns" : text),
          html("span", values.join(", ")),
          verdict(held),
        ),
      ),
  ];
}

function listing(source, steps) {
  const own = steps.filter((step) => step.file === source.file && step.function === source.function);
  const byLine = Object.groupBy(own, ({ line }) => line);
  const row = (text, at) => {
    const line = source.line + at;
    const here = byLine[line] ?? [];
    const indent = text.length - text.trimStart().length;
    const classes = [source.ran.includes(line) && "ran", here.some(({ kind }) => kind === "call") && "acted"];
    return html(
      "div.line",
      { class: classes },
      html("span.number", line),
      html(
        "div",
        { style: { "padding-left": `${indent / 2}ch` } },
        html("code", text.trimStart()),
        stepsOn(here.filter(({ values, held }) => values.length || held !== null)),
      ),
    );
  };
  return html("div.listing", place(source), source.lines.map(row));
}

export function codeOf({ calls, trace }) {
  return [
    calls.length > 0 && html("section.code", { key: "calls" }, heading("Calls"), calls.map(call)),
    trace &&
      html(
        "section.code",
        { key: "path" },
        heading("Path", `tick ${whole(trace.tick)}`),
        trace.listings.map((source) => listing(source, trace.steps)),
        trace.notes.map(remark),
      ),
  ];
}
