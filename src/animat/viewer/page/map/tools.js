// What a click or a drag on the map does.

import { byId, html, render } from "../dom.js";
import { choices, icon } from "../widgets.js";

const LABELS = { inspect: "Inspect", drop: "Drop", emit: "Noise", wall: "Wall", erase: "Erase" };
const MOST_TILES = 1024; // in one message

/** The tiles on a line, each sharing a side with the last. */
function tilesBetween(start, end) {
  const [tile, last] = [start, end].map((place) => place.map(Math.floor));
  const trip = tile.map((part, axis) => Math.abs(last[axis] - part));
  const tiles = [[...tile]];
  while (String(tile) !== String(last) && tiles.length < MOST_TILES) {
    const left = tile.map((part, axis) => Math.abs(last[axis] - part) / (trip[axis] || 1));
    const axis = Number(left[1] > left[0]);
    tile[axis] += Math.sign(last[axis] - tile[axis]);
    tiles.push([...tile]);
  }
  return tiles;
}

export class Tools {
  chosen = "inspect";
  #template = null;
  #stimulus = null;
  #intensity = 20;

  constructor(app, camera) {
    Object.assign(this, { app, camera });
    this.shortcuts = Object.fromEntries(
      Object.keys(LABELS).map((tool, at) => [at + 1, () => this.#choose(tool)]),
    );
  }

  get paints() {
    return this.chosen === "wall" || this.chosen === "erase";
  }

  #choose(tool) {
    this.chosen = tool;
    this.app.redraw();
  }

  click(at, figure) {
    const { app, chosen } = this;
    if (chosen === "inspect") app.watch({ selected: figure?.id ?? null });
    if (!this.camera.holds(at)) return;
    if (chosen === "drop") app.request("drop", { template: this.#template, at });
    if (chosen === "emit") app.request("emit", { stimulus: this.#stimulus, intensity: this.#intensity, at });
  }

  paint(start, end) {
    const tiles = tilesBetween(start, end).filter((tile) => this.camera.holds(tile));
    if (tiles.length) this.app.request("wall", { tiles, solid: this.chosen === "wall" });
  }

  #options() {
    const { looks, stimuli, spawnable } = this.app.scene;
    const templates = looks
      .filter((look) => look.drawn && spawnable.includes(look.template))
      .map((look) => look.template);
    const names = Object.keys(stimuli);
    if (!templates.includes(this.#template)) this.#template = templates.at(-1) ?? "";
    if (!names.includes(this.#stimulus)) this.#stimulus = names[0];
    if (this.chosen === "drop") {
      const onchange = ({ target }) => (this.#template = target.value);
      return html(
        "select",
        { key: "drop", "aria-label": "What to drop", onchange },
        choices(templates, this.#template),
      );
    }
    if (this.chosen !== "emit") return null;
    return [
      html(
        "select",
        {
          key: "emit",
          "aria-label": "What to emit",
          onchange: ({ target }) => (this.#stimulus = target.value),
        },
        choices(names, this.#stimulus, (name) => `${name} (${stimuli[name]})`),
      ),
      html("input", {
        ...{
          type: "number",
          min: 1,
          max: 1000,
          value: this.#intensity,
          "aria-label": "Intensity",
          title: "Intensity",
        },
        onchange: ({ target }) => (this.#intensity = Number(target.value)),
      }),
    ];
  }

  draw() {
    const button = ([tool, label], at) =>
      html(
        "button.quiet",
        {
          "aria-pressed": String(tool === this.chosen),
          title: `${label} (${at + 1})`,
          onclick: () => this.#choose(tool),
        },
        icon(tool),
        html("span", label),
      );
    const buttons = Object.entries(LABELS).map(button);
    render(byId("tools"), this.app.scene.hasSpace ? buttons : buttons.slice(0, 2), this.#options());
  }
}
