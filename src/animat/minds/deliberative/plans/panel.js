// A deliberative mind that plans: its goals and decision, then its plan and what rejected plans lacked.

import { html } from "../dom.js";
import { tidy } from "../widgets.js";
import { draw as drawDeliberations } from "./Deliberations.js";

export const title = "Deliberative mind";

function steps({ goal, steps: all, step: present, progress, ticks }) {
  const step = ({ text }, at) =>
    html(
      "div.card.option",
      { class: at === present && "chosen" },
      html(
        "div.headline",
        html("span.label", `${at + 1}. ${tidy(text)}`),
        html("output", at < present ? "done" : at === present ? progress : ""),
      ),
    );
  return [html("p.note", `Its plan for ${goal}, of about ${Math.round(ticks)} ticks:`), all.map(step)];
}

export function draw(reasons) {
  const { plan, rejected, setback, owns } = reasons;
  const notes = [
    setback && `it gave up a plan: ${setback}`,
    ...rejected.map(({ aim, lacked }) => `no plan to ${aim}: it lacks ${lacked}`),
    owns.length > 0 && `it owns ${owns.join(", ")}`,
  ];
  return [
    drawDeliberations(reasons),
    html("div", plan && steps(plan)),
    html(
      "ul.grounds",
      notes.filter(Boolean).map((note) => html("li", tidy(note))),
    ),
  ];
}
