// Small pieces that several panels share.

import { html, svg } from "./dom.js";

const ICONS = {
  play: "M7 4.5v15l12.5-7.5z",
  pause: "M8 5v14M16 5v14",
  forward: "M6 6v12l9-6zM18 6v12",
  back: "M18 6v12l-9-6zM6 6v12",
  inspect: "M5 4l14 6.5-6 2.5-2.5 6z",
  drop: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18zM12 8v8M8 12h8",
  emit: "M4 10v4h3l5 4V6l-5 4zM16 9a4 4 0 0 1 0 6M18.5 6a8 8 0 0 1 0 12",
  wall: "M3 5h18v14H3zM3 12h18M9 5v7M15 12v7",
  erase: "M9 20l-5-5L14 5l7 7-8 8zM9 10l7 7M9 20h12",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  follow: "M12 17a5 5 0 1 0 0-10 5 5 0 0 0 0 10zM12 2v5M12 17v5M2 12h5M17 12h5",
  close: "M6 6l12 12M18 6L6 18",
  reset: "M4 5v5h5M5 10a8 8 0 1 1 0 5",
  save: "M12 4v11M7 10l5 5 5-5M5 20h14",
};

export const icon = (name, icons = ICONS) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icons[name] }));

export const iconButton = (name, label, onclick, more = {}) =>
  html("button.round", { "aria-label": label, title: label, onclick, ...more }, icon(name));

export const resetButton = (what, written, onclick) =>
  iconButton("reset", "Reset", onclick, {
    ...{ key: "reset", class: "reset", type: "button" },
    title: `Reset ${what} to the file's ${written}`,
  });

/** A template's figure, as the map draws it. */
export const glyph = (look) =>
  svg(
    "svg.glyph",
    { viewBox: "-1.1 -1.1 2.2 2.2", "aria-hidden": "true" },
    svg("polygon", {
      points: look.outline.join(" "),
      fill: look.color,
      stroke: "#fff4",
      "stroke-width": 0.1,
      transform: look.creature ? "rotate(-45)" : null,
    }),
    look.symbol && !look.creature && svg("text", look.symbol),
  );

export const percent = (share) => `${(100 * Math.min(Math.max(share, 0), 1)).toFixed(1)}%`;

/** A bar that is `share` full, with a notch at each of `notches`. */
export const bar = (share, tone, notches = []) =>
  html(
    "span.bar",
    { class: tone },
    html("i", { style: { width: percent(share) } }),
    notches.map((notch) => html("b", { style: { left: percent(notch) } })),
  );

export const heading = (title, ...asides) => html("h2", title, asides.length > 0 && html("span", asides));

export const choices = (values, chosen, label = String) =>
  values.map((value) => html("option", { value: value ?? "", selected: value === chosen }, label(value)));

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const EXACT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 5 });
const SHORT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3, notation: "compact" });

export const exact = (number) => (Math.abs(number) < 1e5 ? EXACT : WHOLE).format(number);
export const whole = (number) => WHOLE.format(number);
export const short = (number) => SHORT.format(number);

/** Places in a mind's own words, "(20.137, 5.2, 0)", read better as "(20, 5)" beside a map. */
export const tidy = (text) =>
  text.replace(/\((-?[\d.]+), (-?[\d.]+), 0\)/g, (_, x, y) => `(${Math.floor(x)}, ${Math.floor(y)})`);

/** Any value from a payload or a wire, on one line. */
export function spell(value) {
  if (typeof value === "number") return String(Number(value.toFixed(2)));
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return `(${value.map(spell).join(", ")})`;
  if (value === null) return "nothing";
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([name, each]) => `${name} ${spell(each)}`)
    .join(", ");
}
