// A key-lock mind: the keys that it holds, and which locks they open.

import { html } from "../dom.js";
import { bar, icon, spell, whole } from "../widgets.js";

const ICONS = {
  key: "M7.5 16a4 4 0 1 0 0-8 4 4 0 0 0 0 8zM11.5 12H21v4M17 12v3",
  locked: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  unlocked: "M5 11h14v9H5zM8 11V7a4 4 0 0 1 7.7-1.5",
};

function key({ name, attraction, age, payload }) {
  return html(
    "div.entry",
    html("span.chip.lit", icon("key", ICONS), name, attraction !== 0 && html("output", spell(attraction))),
    html("span.label.note", payload !== null && spell(payload)),
    age > 0 && html("time", `got ${whole(age)} ago`),
  );
}

function lock({ condition, open, needs, lacks }) {
  if (open) return html("span.chip.open", condition);
  const tone = lacks.length ? "lacking" : "barred";
  return html("span.chip", { class: tone, title: `Opens to ${condition}` }, needs ? `needs ${needs}` : "shut");
}

function executable({ name, score, locks, progress, members, effect }, chosen, best) {
  const open = score !== null;
  const steps = members.map((member) => member.name).join(", ");
  return html(
    "div.card.executable",
    { class: [open && "open", name === chosen && "chosen"] },
    icon(open ? "unlocked" : "locked", ICONS),
    html("strong", name),
    html(
      "span.chips",
      locks.map(lock),
      effect && effect !== "fired" && html("span.note", effect),
      open && progress && html("span.note", [progress, steps].filter(Boolean).join(": ")),
    ),
    open &&
      best > 0 &&
      html("span.score", bar(score / best, name === chosen ? "lit" : "plain"), html("output", spell(score))),
  );
}

export const title = "Key-lock mind";

export function draw({ keys, choices, tandem, chosen, refusal }) {
  const best = Math.max(0, ...choices.map(({ score }) => score ?? 0));
  // A sensor without a lock always fires, which its keys already show.
  const alongside = tandem.filter(({ locks, role }) => locks.length || role !== "sensor");
  return [
    html(
      "div",
      html("h4", "Chooses one"),
      choices.map((each) => executable(each, chosen, best)),
    ),
    html("div", alongside.length > 0 && [html("h4", "In tandem"), alongside.map((each) => executable(each))]),
    html("div", html("h4", keys.length ? "Keys" : "It holds no keys"), keys.map(key)),
    refusal && html("p.note", `Its last trade was refused: ${refusal}.`),
  ];
}
