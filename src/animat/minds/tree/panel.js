// A behavior tree: each node's status, and the condition that decided.

import { html } from "../dom.js";
import { spell } from "../widgets.js";

const MARKS = { running: "▶", success: "✓", failure: "✕", halted: "■", idle: "·" };

function node({ depth, label, name, role, status, note, decided }) {
  return html(
    "div.tree-node",
    { class: [role, status, decided && "decided"], style: { "--depth": depth }, title: `${label}: ${status}` },
    html("span.mark", MARKS[status]),
    html("span.what", name && html("strong", name, " "), label),
    note && html("span.note", note),
    decided && html("span.chip.lit", "decided"),
  );
}

const entry = ([name, value]) => html("span.chip", name, html("output", value === null ? "unset" : spell(value)));

export const title = "Behavior tree";

export function draw({ nodes, acting, decided_by: reason, blackboard }) {
  const entries = Object.entries(blackboard);
  // The branch that runs may be far down a long tree.
  const choice = acting.length ? `${acting.join(" and ")}${reason ? `, since ${reason}` : ""}` : "";
  return [
    html("p.doing", choice),
    html("div", nodes.map(node)),
    entries.length > 0 && html("div", html("h4", "Blackboard"), html("div.chips", entries.map(entry))),
  ];
}
