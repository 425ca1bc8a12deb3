// What is drawn over the figures: the wind, names, and all that the selected creature sees and intends.

import { widthOf } from "./figures.js";

const ACCENT = "#ffc857";
const PAPER = "#f3f6f8";
const INK = "#0d1116";
const [WIND_SPACING, LABEL_HEIGHT] = [44, 14]; // pixels
const [MOST_NAMES, MOST_LINKS, MOST_SYMBOLS] = [12, 500, 500];

export class Marks {
  constructor(canvas, app, camera) {
    Object.assign(this, { pen: canvas.getContext("2d"), app, camera });
  }

  draw(hovered, lines) {
    const { pen, app, camera } = this;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { lineCap: "round", lineJoin: "round", textAlign: "center", textBaseline: "middle" });
    const place = app.selectedPlace;
    const creature = place ? app.inspected : null;

    pen.save();
    pen.beginPath();
    pen.rect(...camera.toPoint([0, 0]), ...camera.world.map((side) => side * camera.scale));
    pen.clip();
    if (app.watched.wind && app.grids.has("wind")) this.#wind(app.grids.get("wind"));
    this.#symbols();
    if (creature) {
      this.#sight(creature);
      const radius = widthOf(app.lookOf(creature.template), camera, app.crowd) / 2;
      for (const each of creature.links.length ? lines : []) this.#links(place.map(Math.fround), radius, each);
      for (const memory of creature.memories) this.#memory(creature, memory);
      this.#route(creature);
    }
    pen.restore();

    const labels = creature ? [this.#tag(place, app.lookOf(creature.template), creature.name, ACCENT)] : [];
    const names = app.scene.names.length <= MOST_NAMES ? app.scene.names : [];
    for (const [name, id] of names) {
      if (id !== creature?.id && id !== hovered?.id) this.#name(app.crowd.find(id), name, labels);
    }
    if (hovered && hovered.id !== creature?.id) {
      const look = app.scene.looks[hovered.kind];
      const [name] = app.scene.names.find(([, id]) => id === hovered.id) ?? [
        `${look.template}#${hovered.id}`,
      ];
      this.#tag(hovered.place, look, name, PAPER);
    }
  }

  #line(points, color, width, dashes = []) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: color, lineWidth: width });
    pen.setLineDash(dashes);
    pen.stroke(new Path2D(`M${points.join("L")}`));
    pen.setLineDash([]);
  }

  #circle(point, radius, { fill, stroke, width = 1.5 }) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: width });
    pen.beginPath();
    pen.arc(...point, radius, 0, 2 * Math.PI);
    if (fill) pen.fill();
    if (stroke) pen.stroke();
  }

  #wind({ data, shape: [rows, columns], window: [left, top, step] }) {
    const { camera } = this;
    const [across, down] = camera.screen.map((side) => Math.ceil(side / WIND_SPACING));
    for (let at = 0; at < across * down; at++) {
      const row = Math.floor(at / across);
      const point = [(at % across) + (row % 2) / 2, row + 0.5].map((part) => part * WIND_SPACING);
      const place = camera.toPlace(point);
      const [x, y] = [place[0] - left, place[1] - top].map((part) => Math.floor(part / step));
      if (x < 0 || y < 0 || x >= columns || y >= rows) continue;
      const [east, south] = data.subarray(2 * (y * columns + x));
      const strength = Math.hypot(east, south);
      if (!strength) continue;
      const along = (ahead, aside) => [
        point[0] + (east * ahead - south * aside) / strength,
        point[1] + (south * ahead + east * aside) / strength,
      ];
      const half = 5 + 10 * Math.min(Math.sqrt(strength), 1);
      const arrow = [
        along(-half, 0),
        along(half, 0),
        along(half - 4, 3),
        along(half, 0),
        along(half - 4, -3),
      ];
      this.#line(arrow, "#d8f0ff66", 1.25);
    }
  }

  /** On a torus, the copy of a place that lies nearest to another. */
  #beside(anchor, place) {
    const { wraps, size } = this.app.scene;
    return size.map(
      (side, axis) => place[axis] - wraps * side * Math.round((place[axis] - anchor[axis]) / side),
    );
  }

  #sight({ view }) {
    const { pen, camera } = this;
    const { wraps, size } = this.app.scene;
    const shifts = wraps ? [-1, 0, 1] : [0];
    if (!view.length) return;
    Object.assign(pen, { fillStyle: `${ACCENT}22`, strokeStyle: `${ACCENT}80`, lineWidth: 1 });
    for (const [east, south] of shifts.flatMap((x) => shifts.map((y) => [x * size[0], y * size[1]]))) {
      const path = new Path2D(`M${view.map(([x, y]) => camera.toPoint([x + east, y + south])).join("L")}Z`);
      pen.fill(path);
      pen.stroke(path);
    }
  }

  /** Those of the lines that end at a place. */
  #links([x, y], gap, [{ color }, { data }]) {
    const own = [];
    for (let at = 0; at < data.length && own.length < MOST_LINKS; at += 2) {
      if (data[at] === x && data[at + 1] === y) own.push(at - (at % 4));
    }
    for (const at of own) {
      const [from, to] = [at, at + 2].map((end) => this.camera.toPoint(data.subarray(end)));
      // It stops short of the figures, which would otherwise be under it.
      const share = Math.min(gap / Math.hypot(to[0] - from[0], to[1] - from[1]), 0.5);
      const along = (part) => from.map((start, axis) => start + part * (to[axis] - start));
      this.#line([along(share), along(1 - share)], color, 1.75);
    }
  }

  /** A template's character, on figures that are large enough to carry it. */
  #symbols() {
    const { pen, app, camera } = this;
    const { crowd } = app;
    if (crowd.size > MOST_SYMBOLS) return;
    pen.fillStyle = INK;
    for (let at = 0; at < crowd.size; at++) {
      const look = app.scene.looks[crowd.kinds[at]];
      const width = widthOf(look, camera, crowd);
      if (!look.symbol || look.creature || crowd.postures[at] || app.hidden.has(crowd.kinds[at])) continue;
      pen.font = `700 ${0.75 * width}px ui-monospace, monospace`;
      pen.fillText(look.symbol, ...camera.toPoint(crowd.positions.subarray(2 * at)));
    }
  }

  #route({ position, route }) {
    if (!route.length) return;
    const places = [position];
    for (const place of route) places.push(this.#beside(places.at(-1), place));
    const points = places.map((place) => this.camera.toPoint(place));
    this.#line(points, `${INK}80`, 4);
    this.#line(points, ACCENT, 2, [5, 5]);
    this.#circle(points.at(-1), 3.5, { fill: ACCENT, stroke: INK });
  }

  #memory({ position }, { place, template, kind }) {
    const { camera } = this;
    const color = this.app.lookOf(template)?.color ?? PAPER;
    const [x, y] = camera.toPoint(place);
    const thread = [position, this.#beside(position, place)].map((end) => camera.toPoint(end));
    this.#line(thread, `${color}38`, 1);
    for (const [east, south] of [
      [1, 1],
      [1, -1],
      [-1, 1],
      [-1, -1],
    ]) {
      const corner = [
        [4, 8],
        [8, 8],
        [8, 4],
      ].map(([a, b]) => [x + east * a, y + south * b]);
      this.#line(corner, ["missing", "saw empty"].includes(kind) ? `${color}70` : color, 1.5);
    }
  }

  /** A name goes above its figure, or else below, unless that too would cover one of the `labels`. */
  #name(figure, name, labels) {
    if (!figure || this.app.hidden.has(figure.kind)) return;
    const { pen, camera, app } = this;
    const [x, y] = camera.toPoint(figure.place);
    const away = widthOf(app.scene.looks[figure.kind], camera, app.crowd) / 2 + 9;
    Object.assign(pen, {
      font: "600 11px system-ui",
      fillStyle: PAPER,
      strokeStyle: `${INK}b0`,
      lineWidth: 3,
    });
    const { width } = pen.measureText(name);
    const covers = (at, other) =>
      Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - at) < LABEL_HEIGHT;
    const free = [y - away, y + away].find((at) => !labels.some((other) => covers(at, other)));
    if (free === undefined) return;
    labels.push({ x, y: free, width });
    pen.strokeText(name, x, free);
    pen.fillText(name, x, free);
  }

  /** Returns where its label is. */
  #tag(place, look, name, color) {
    const { pen, camera } = this;
    const [x, y] = camera.toPoint(place);
    const radius = Math.max(widthOf(look, camera, this.app.crowd) / 2 + 3, 7);
    this.#circle([x, y], radius, { stroke: color, width: 2 });
    Object.assign(pen, { font: "600 12px system-ui", fillStyle: color });
    const width = pen.measureText(name).width + 14;
    pen.beginPath();
    pen.roundRect(x - width / 2, y - radius - 24, width, 19, 9.5);
    pen.fill();
    pen.fillStyle = INK;
    pen.fillText(name, x, y - radius - 14);
    return { x, y: y - radius - 14, width };
  }
}
