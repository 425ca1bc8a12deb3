// Which part of the world is on the screen. Places are in tiles, and points in CSS pixels.

const CLOSEST = 96; // pixels a tile
const MARGIN = { sides: 20, top: 64 };

export class Camera {
  center = [0, 0];
  scale = 1;
  screen = [1, 1];
  world = [0, 0];
  fitted = true; // it goes on showing the whole world until the user moves it

  get #fittingScale() {
    const room = [this.screen[0] - 2 * MARGIN.sides, this.screen[1] - MARGIN.sides - MARGIN.top];
    return Math.min(...room.map((side, axis) => Math.max(side, 1) / this.world[axis]), CLOSEST);
  }

  /** How many times larger things are than when the whole world shows. */
  get closeness() {
    return this.scale / this.#fittingScale;
  }

  frame(screen, world) {
    Object.assign(this, { screen, world });
    if (!this.fitted) return;
    this.scale = this.#fittingScale;
    this.center = [world[0] / 2, world[1] / 2 - (MARGIN.top - MARGIN.sides) / 2 / this.scale];
  }

  toPlace(point) {
    return point.map((part, axis) => this.center[axis] + (part - this.screen[axis] / 2) / this.scale);
  }

  toPoint(place) {
    return [0, 1].map((axis) => (place[axis] - this.center[axis]) * this.scale + this.screen[axis] / 2);
  }

  holds(place) {
    return place.every((part, axis) => part >= 0 && part < this.world[axis]);
  }

  moveTo(place) {
    this.center = [0, 1].map((axis) => Math.min(Math.max(place[axis], 0), this.world[axis]));
    this.fitted = false;
  }

  pan(pixels) {
    this.moveTo(this.center.map((part, axis) => part - pixels[axis] / this.scale));
  }

  /** The place under `point` stays where it is. */
  zoom(factor, point = this.screen.map((side) => side / 2)) {
    const anchor = this.toPlace(point);
    this.scale = Math.min(Math.max(this.scale * factor, this.#fittingScale / 2), CLOSEST);
    this.pan(this.toPoint(anchor).map((part, axis) => point[axis] - part));
  }

  /** The x, y and step of a grid of `side` samples that covers the view. It changes seldom. */
  window(side) {
    if (Math.max(...this.world) <= side) return [0, 0, 1];
    const spans = this.screen.map((pixels, axis) => Math.min(pixels / this.scale, this.world[axis]));
    const step = 2 ** Math.max(Math.ceil(Math.log2(Math.max(...spans) / (0.875 * side))), 0);
    const snap = (step * side) / 8;
    return [...this.toPlace([0, 0]).map((part) => Math.floor(Math.max(part, 0) / snap) * snap), step];
  }
}
