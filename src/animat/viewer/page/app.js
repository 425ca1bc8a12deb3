// What the page knows, and the few ways in which panels change it.

import { Connection, latestOnly } from "./connection.js";
import { Crowd } from "./map/crowd.js";

const NEWS_MILLISECONDS = 5000; // for each line
const PATIENCE_MILLISECONDS = 600;
const NOTHING_WATCHED = { selected: null, shading: null, overlays: [], wind: false, window: [0, 0, 1] };

export class App {
  scene = null; // what stays the same until a restart, a patch or a branch
  frame = null;
  crowd = null;
  charts = null;
  grids = new Map();
  watched = NOTHING_WATCHED;
  hidden = new Set(); // kinds that the legend has switched off
  following = false;
  sought = null; // whom the map has yet to pan to
  error = null;
  news = []; // lines that are shown for a while
  surprise = null; // what another tab, or a new server, has done to the world
  dismissed = new Set(); // failures by their time, and branches by their text
  offline = null;
  slowRequests = 0;

  #connection = new Connection(this);
  #offered = new Set();
  #dueToDraw = false;
  #owesReady = false;
  #newsTimer;
  #heard = null;
  #restarts = 0; // its own, which have yet to show
  #sendWatched = latestOnly(() => this.request("watch", this.watched));

  constructor(draw) {
    this.draw = draw;
  }

  get status() {
    return this.frame.status;
  }

  /** The selected creature's details, once they have arrived. */
  get inspected() {
    const inspected = this.frame?.inspected;
    return inspected?.id === this.watched.selected ? inspected : null;
  }

  /** Where it is drawn, which in a world with no space is not its position. */
  get selectedPlace() {
    const { inspected, crowd, scene } = this;
    return inspected && (scene.hasSpace ? inspected.position : crowd.find(inspected.id)?.place);
  }

  lookOf(template) {
    return this.scene.looks.find((look) => look.template === template);
  }

  opened() {
    this.#sendWatched();
    this.#connection.send({ do: "ready" });
  }

  closed(reason) {
    this.offline = reason || "The server has gone. This page will carry on if it comes back.";
    this.redraw();
  }

  received(frame) {
    this.offline = null;
    this.#owesReady = true;
    if (frame.failure) return this.complain(frame.failure);
    const { ids, positions, headings, kinds, postures, shades, ...grids } = frame.arrays;
    this.frame = frame;
    this.charts = frame.charts ?? this.charts;
    if (frame.scene) this.#begin(frame.scene);
    this.crowd = new Crowd({ ids, positions, headings, kinds, postures, shades }, this.scene.looks.length);
    for (const [name, grid] of Object.entries(grids)) this.grids.set(name, { ...grid, window: frame.window });
    this.#showNewOverlays();
    this.#hear(...frame.status.news);
    this.redraw();
  }

  #begin(scene) {
    const before = this.scene;
    const another = scene.title !== before?.title;
    const isHidden = ({ template, drawn }) =>
      !drawn || (!another && this.hidden.has(before.looks.findIndex((look) => look.template === template)));
    this.hidden = new Set(scene.looks.flatMap((look, kind) => (isHidden(look) ? [kind] : [])));
    this.scene = scene;
    this.grids.clear();
    // Until the user picks another coloring, it follows the scenario's.
    if (!another && this.watched.shading === before.shading && scene.shading !== before.shading)
      this.watch({ shading: scene.shading });
    if (scene.server === before?.server && scene.run === before.run) return;
    if (before && scene.server !== before.server) this.surprise = "The server has a new world.";
    else if (before)
      this.surprise = scene.run - before.run > this.#restarts ? "Another tab restarted the world." : null;
    this.#restarts = Math.max(this.#restarts - (scene.run - before?.run || 0), 0);
    this.dismissed.clear();
    if (another) this.#offered.clear();
    const kept = another ? { ...NOTHING_WATCHED, window: this.watched.window, shading: scene.shading } : {};
    this.watch({ ...kept, selected: scene.star });
  }

  /** A tab isn't told of what came before it opened. */
  #hear(serial, lines) {
    const isNews = this.#heard !== null && serial > this.#heard;
    this.#heard = serial;
    if (!isNews) return;
    this.news = lines;
    this.error = null; // it was of the files as they were
    clearTimeout(this.#newsTimer);
    this.#newsTimer = setTimeout(() => this.set({ news: [] }), NEWS_MILLISECONDS * lines.length);
  }

  /** Whatever is in the air is shown at first, and so are tile layers where the ground is otherwise bare. */
  #showNewOverlays() {
    for (const { type, id } of this.status.overlays) {
      if (this.#offered.has(`${type}:${id}`)) continue;
      this.#offered.add(`${type}:${id}`);
      const bare = this.scene.groundLayer === null && !this.watched.overlays.some(([of]) => of === type);
      if (type !== "layer" || bare) this.toggleOverlay(type, id);
    }
  }

  shows(type, id) {
    return this.watched.overlays.some((each) => each[0] === type && each[1] === id);
  }

  toggleOverlay(type, id) {
    const others = this.watched.overlays.filter((each) => each[0] !== type || each[1] !== id);
    const overlays = this.shows(type, id) ? others : [...others, [type, id]];
    this.watch({ overlays: overlays.slice(-this.scene.mostOverlays) });
  }

  /** Changes what this page's frames hold. */
  watch(changes) {
    this.watched = { ...this.watched, ...changes };
    this.following &&= this.watched.selected !== null;
    this.#sendWatched();
    this.redraw();
  }

  /** Selects someone, and brings it into view. */
  reveal(id) {
    this.sought = id;
    this.watch({ selected: id });
  }

  /** Changes something that the server needn't know of. */
  set(changes) {
    Object.assign(this, changes);
    this.redraw();
  }

  /** Resolves to the reply. An error in it is shown, unless the caller has a better place for that. */
  async request(verb, details = {}, { quiet = false } = {}) {
    let slow = 0;
    const timer = setTimeout(
      () => this.set({ slowRequests: this.slowRequests + ++slow }),
      PATIENCE_MILLISECONDS,
    );
    const reply = await this.#connection.send({ do: verb, ...details });
    clearTimeout(timer);
    if (slow) this.set({ slowRequests: this.slowRequests - slow });
    if (reply.error && !quiet) this.complain(reply.error);
    if ("result" in reply && this.error && verb !== "watch" && verb !== "press") this.complain(null);
    return reply;
  }

  /** If it fails, every tab is shown why. */
  async restart(settings = {}) {
    this.#restarts++;
    const reply = await this.request("restart", { settings }, { quiet: true });
    if (!("result" in reply)) this.#restarts--;
    return reply;
  }

  /** An error stays until it is dismissed, or the user's next request or edit succeeds. */
  complain(error) {
    this.set({ error });
  }

  /** The next frame is asked for only as this one is drawn, so a slow page skips ticks and never lags. */
  redraw() {
    if (this.#dueToDraw) return;
    this.#dueToDraw = true;
    requestAnimationFrame(() => {
      this.#dueToDraw = false;
      if (this.#owesReady) this.#connection.send({ do: "ready" });
      this.#owesReady = false;
      this.draw();
    });
  }
}
