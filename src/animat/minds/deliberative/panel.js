// A deliberative mind: its goals, and the options of its last decision with a bar for each criterion.

import { html } from "../dom.js";
import { bar, tidy, whole } from "../widgets.js";

const SHOWN_AT_FIRST = 3;
const COSTS = new Set(["risk", "time", "other_needs"]);
const SHORT_NAMES = { satisfaction: "gain", other_needs: "needs" };

function criterion([name, score]) {
  return html(
    "div.criterion",
    { title: `${name.replaceAll("_", " ")} ${score.toFixed(2)}` },
    bar(score, COSTS.has(name) ? "bad" : "good"),
    html(
      "span",
      Object.hasOwn(SHORT_NAMES, name) ? SHORT_NAMES[name] : name,
      html("output", score.toFixed(2)),
    ),
  );
}

function option({ action, total, scores, evidence }, rank) {
  return html(
    "div.card.option",
    { class: rank === 0 && "chosen", title: [action, ...evidence].map(tidy).join("\n") },
    html(
      "div.headline",
      html("span.label", tidy(action).replace(", remembered at", " at")),
      html("output", total.toFixed(2)),
    ),
    html("div.criteria", Object.entries(scores).map(criterion)),
  );
}

function decision({ tick, goal, options, considered, threat, desperate }) {
  const grounds = [
    ...(options[0]?.evidence ?? []),
    threat,
    desperate && "the need was critical, so risk weighed less",
  ];
  const cards = options.map(option);
  const rest = cards.slice(SHOWN_AT_FIRST);
  const weighed = considered === 1 ? "one option" : `${considered || "no"} options`;
  return [
    html("p.note", `On tick ${whole(tick)} it weighed ${weighed} for ${goal}.`),
    cards.slice(0, SHOWN_AT_FIRST),
    html("div", rest.length > 0 && html("details", html("summary.note", `${rest.length} more`), rest)),
    html(
      "ul.grounds",
      grounds.filter(Boolean).map((ground) => html("li", tidy(ground))),
    ),
  ];
}

export const title = "Deliberative mind";

function setAside(reasons) {
  const counts = new Map();
  for (const reason of Object.values(reasons)) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  const told = [...counts].map(([reason, count]) => `${count} ${reason}`).join(", ");
  return told && html("p.note", { title: Object.keys(reasons).join(", ") }, `Seen and set aside: ${told}.`);
}

export function draw({ goals, focus, decision: latest, set_aside: reasons }) {
  const goal = ([name, priority]) =>
    html("span.chip", { class: name === focus && "lit" }, name, html("output", priority.toFixed(2)));
  const chips = Object.entries(goals).map(goal);
  return [
    html("div.chips", chips.length ? chips : html("span.chip", "content: no goal")),
    latest && decision(latest),
    html("div", setAside(reasons) || null),
  ];
}
