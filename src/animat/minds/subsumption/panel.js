// A subsumption net, live: layers from the top down, with the wires that carried something lit.

import { html, svg } from "../dom.js";
import { spell } from "../widgets.js";

const WIDTH = 328;
const COLUMNS = 4;
const BOX = { width: 64, height: 20 };
const ROW = 40;
const TITLE = 14;
const LETTERS = { inhibit: "I", suppress: "S", merge: "M", reset: "R" };
const VERBS = { inhibit: "inhibits", suppress: "suppresses", merge: "merges into", reset: "resets", to: "→" };

const moduleOf = (port) => port.split(".")[0];

/** The modules of one layer, each after those that send to it. */
function inOrderOfFlow(names, wires) {
  const [visited, ordered] = [new Set(), []];
  const visit = (name) => {
    if (visited.has(name) || !names.includes(name)) return;
    visited.add(name);
    for (const { source, effect, target } of wires) {
      if (effect === "to" && moduleOf(target) === name) visit(moduleOf(source));
    }
    ordered.push(name);
  };
  names.forEach(visit);
  return ordered;
}

/** Each layer's band, and the center of each module. */
function layOut({ layers, modules, wires }) {
  const centers = new Map();
  const bands = [];
  let top = 0;
  for (const layer of layers.toReversed()) {
    const names = inOrderOfFlow(
      Object.keys(modules).filter((name) => modules[name] === layer),
      wires,
    );
    const columns = Math.min(names.length, COLUMNS);
    names.forEach((name, at) => {
      const x = (((at % columns) + 0.5) * WIDTH) / columns;
      centers.set(name, [x, top + TITLE + ROW * (Math.floor(at / columns) + 0.5)]);
    });
    const height = TITLE + ROW * Math.ceil(names.length / COLUMNS);
    bands.push({ layer, top, height });
    top += height + 3;
  }
  return { centers, bands, height: top };
}

/** A curve between two boxes, and where it ends. `slot` spreads out the wires that share a target. */
function curve([x, y], [toX, toY], slot) {
  if (y === toY && toX > x && toX - x <= WIDTH / 2 && slot.neighbors) {
    const end = [toX - BOX.width / 2 - 1, toY];
    return { d: `M${x + BOX.width / 2},${y}L${end}`, end };
  }
  const leaves = y === toY ? 1 : Math.sign(toY - y);
  const enters = y === toY ? 1 : -leaves;
  const reach = y === toY ? 12 : Math.min(Math.abs(toY - y) / 2, 44);
  const start = [x, y + (leaves * BOX.height) / 2];
  const end = [toX + slot.offset, toY + enters * (BOX.height / 2 + 2)];
  return {
    d: `M${start}C${x},${start[1] + leaves * reach} ${end[0]},${end[1] + enters * reach} ${end}`,
    end,
  };
}

function routes(wires, centers) {
  const arrivals = Map.groupBy(wires, (wire) => moduleOf(wire.target));
  return wires.map((wire) => {
    const [from, to] = [wire.source, wire.target].map((port) => centers.get(moduleOf(port)));
    const others = arrivals.get(moduleOf(wire.target));
    const offset = (others.indexOf(wire) - (others.length - 1) / 2) * Math.min(14, BOX.width / others.length);
    const neighbors = ![...centers.values()].some(([x, y]) => y === from[1] && x > from[0] && x < to[0]);
    return { ...wire, ...curve(from, to, { offset, neighbors }) };
  });
}

const sentence = ({ source, effect, target }) =>
  `${moduleOf(source)} ${VERBS[effect]} ${effect === "to" ? target : moduleOf(target)}`;

function box(name, [x, y], busy) {
  const squeezed = name.length > 10 ? { textLength: BOX.width - 6, lengthAdjust: "spacingAndGlyphs" } : {};
  return svg(
    "g.module",
    { class: busy && "active", transform: `translate(${x} ${y})` },
    svg("rect", { x: -BOX.width / 2, y: -BOX.height / 2, rx: 5, ...BOX }),
    svg("text", squeezed, name),
  );
}

function tap({ effect, active, overruled, end: [x, y] }) {
  const mark =
    effect === "to" ? svg("circle", { r: 2.2 }) : [svg("circle", { r: 6 }), svg("text", LETTERS[effect])];
  const classes = [effect, active && !overruled && "active"];
  return svg("g.tap", { class: classes, transform: `translate(${x} ${y})` }, mark);
}

/** First what got through to the modules that act, then what that overruled, then all on the way there. */
function byImportance(wires) {
  const senders = new Set(wires.map(({ source }) => moduleOf(source)));
  const rank = ({ target, overruled }) => 2 * senders.has(moduleOf(target)) + Boolean(overruled);
  // Wires come from the lowest layer up, and higher layers decide.
  return wires.toReversed().sort((a, b) => rank(a) - rank(b));
}

function message(wire) {
  const value = wire.value !== null && spell(wire.value);
  return html(
    "li",
    { class: [wire.effect, wire.overruled && "overruled"] },
    html("span", sentence(wire)),
    html("span.label.note", wire.overruled ? [wire.overruled, value && [": ", html("s", value)]] : value),
  );
}

export const title = "Subsumption net";

export function draw(wiring) {
  const { centers, bands, height } = layOut(wiring);
  const wires = routes(wiring.wires, centers);
  const active = byImportance(wires).filter((wire) => wire.active);
  const sending = new Set(
    Object.values(wiring.connections).flatMap(({ port, value }) => (value === null ? [] : moduleOf(port))),
  );
  for (const { source } of active) sending.add(moduleOf(source));
  const band = ({ layer, top, height }) => [
    svg("rect.band", { y: top, width: WIDTH, height, rx: 6 }),
    svg("text.layer", { x: 7, y: top + 12 }, layer),
  ];
  const path = (wire) =>
    svg(
      "path.wire",
      { d: wire.d, class: [wire.effect, wire.active && "active", wire.overruled && "overruled"] },
      svg("title", sentence(wire)),
    );
  const kept = ([name, state]) =>
    html("li", html("span", `${name} keeps`), html("span.label.note", spell(state)));
  return [
    html("ul.messages", active.map(message), Object.entries(wiring.state).map(kept)),
    svg(
      "svg.net",
      { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": "The net" },
      bands.map(band),
      wires.map(path),
      [...centers].map(([name, center]) => box(name, center, sending.has(name))),
      wires.map(tap),
    ),
    html("p.refusal", wiring.failed && `It broke off when ${wiring.failed} failed.`),
  ];
}
