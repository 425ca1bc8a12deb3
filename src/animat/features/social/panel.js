// What a creature believes because of others, and who told it of which places.

import { html } from "../dom.js";
import { whole } from "../widgets.js";

export const title = "From others";

function opinion({ about, that, strength, deed, by, tick }) {
  return html("li", `${about} is ${that} (${strength.toFixed(2)}): ${deed} by ${by} on tick ${whole(tick)}`);
}

const place = ({ who, kind, by }) => html("li", `${by} ${kind === "missing" ? "missed" : "saw"} ${who}`);

export const draw = ({ opinions, told }) => html("ul.grounds", opinions.map(opinion), told.map(place));
