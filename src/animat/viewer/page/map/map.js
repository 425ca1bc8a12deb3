// The map: its canvases, its camera and the pointer.

import { byId, html, render } from "../dom.js";
import { iconButton } from "../widgets.js";
import { Camera } from "./camera.js";
import { Figures } from "./figures.js";
import { clear, contextOf } from "./gl.js";
import { Ground } from "./ground.js";
import { Links } from "./links.js";
import { Marks } from "./marks.js";
import { Overlays } from "./overlays.js";
import { Tools } from "./tools.js";

const PICKING_PIXELS = 14;
const DRAG_PIXELS = 4;
const ZOOM_STEP = 1.5;
const FOLLOWING_SCALE = 14; // the least pixels a tile as following begins
// A throng is first shown from near enough to make out its members: about this many of them.
const [THRONG, FIRST_GLIMPSE] = [20000, 2500];

export class WorldMap {
  camera = new Camera();
  #canvases = ["ground", "life", "marks"].map(byId);
  #layers = null;
  #pointer = null;
  #drag = null;
  #wasFollowing = false;

  constructor(app) {
    this.app = app;
    this.tools = new Tools(app, this.camera);
    this.marks = new Marks(byId("marks"), app, this.camera);
    this.shortcuts = {
      ...this.tools.shortcuts,
      "+": () => this.#zoom(ZOOM_STEP),
      "=": () => this.#zoom(ZOOM_STEP),
      "-": () => this.#zoom(1 / ZOOM_STEP),
      0: () => this.#fit(),
    };
    this.#makeLayers();
    this.#listen(byId("marks"));
    render(
      byId("zoom"),
      iconButton("plus", "Zoom in (+)", this.shortcuts["+"]),
      iconButton("minus", "Zoom out (-)", this.shortcuts["-"]),
      iconButton("fit", "Show the whole world (0)", this.shortcuts[0]),
    );
  }

  #makeLayers() {
    const [below, above] = this.#canvases.slice(0, 2).map(contextOf);
    if (!below || !above) {
      byId("map").append(html("p.unable", "This browser has no WebGL 2, so the map can't be drawn."));
      return;
    }
    this.#layers = {
      gl: above,
      ground: new Ground(below),
      overlays: new Overlays(above),
      links: new Links(above),
      figures: new Figures(above),
    };
    this.app.redraw();
  }

  #listen(surface) {
    const pointOf = (event) => [event.offsetX, event.offsetY];
    new ResizeObserver(() => this.app.redraw()).observe(byId("map"));
    for (const canvas of this.#canvases) {
      canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
      canvas.addEventListener("webglcontextrestored", () => this.#makeLayers());
    }
    surface.onpointerdown = (event) => {
      surface.setPointerCapture(event.pointerId);
      this.#press(pointOf(event), event.button === 0);
    };
    surface.onpointermove = (event) => this.#move(pointOf(event));
    surface.onpointerup = (event) => this.#release(pointOf(event));
    surface.onpointerleave = surface.onpointercancel = () => {
      this.#pointer = this.#drag = null;
      this.app.redraw();
    };
    surface.oncontextmenu = (event) => event.preventDefault();
    const onWheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
      this.#zoom(Math.exp(-pixels / 500), pointOf(event));
    };
    surface.addEventListener("wheel", onWheel, { passive: false });
  }

  #press(point, primary) {
    if (!this.app.frame) return;
    this.#drag = { last: point, moved: !primary, paints: primary && this.tools.paints };
    const place = this.camera.toPlace(point);
    if (this.#drag.paints) this.tools.paint(place, place);
  }

  #move(point) {
    const drag = this.#drag;
    this.#pointer = point;
    this.app.redraw();
    if (!drag) return;
    const pixels = point.map((part, axis) => part - drag.last[axis]);
    if (!drag.moved && Math.hypot(...pixels) < DRAG_PIXELS) return;
    if (drag.paints) {
      this.tools.paint(this.camera.toPlace(drag.last), this.camera.toPlace(point));
    } else {
      this.camera.pan(pixels);
      this.app.following = false;
    }
    Object.assign(drag, { last: point, moved: true });
  }

  #release(point) {
    if (this.#drag?.moved === false) this.tools.click(this.camera.toPlace(point), this.#figureAt(point));
    this.#drag = null;
  }

  /** A creature is picked before a thing that is as near. */
  #figureAt(point) {
    const { scene, crowd, hidden } = this.app;
    const handicaps = scene.looks.map((look, kind) => (hidden.has(kind) ? Infinity : look.creature ? 1 : 2));
    return crowd.nearest(
      this.camera.toPlace(point),
      Math.max(PICKING_PIXELS / this.camera.scale, 0.5),
      handicaps,
    );
  }

  #zoom(factor, point) {
    this.camera.zoom(factor, point);
    this.app.redraw();
  }

  #fit() {
    this.camera.fitted = true;
    this.app.set({ following: false });
  }

  #aim() {
    const { app, camera } = this;
    const { clientWidth, clientHeight } = byId("map");
    const isNew = String(camera.world) !== String(app.scene.size);
    camera.fitted ||= isNew;
    camera.frame([clientWidth, clientHeight], app.scene.size);
    if (isNew && app.scene.hasSpace && app.crowd.size > THRONG) camera.zoom(Math.sqrt(app.crowd.size / FIRST_GLIMPSE));
    const [width, height] = camera.screen.map((side) => Math.round(side * devicePixelRatio));
    for (const canvas of this.#canvases) {
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    }
    if (app.following && !this.#wasFollowing) camera.scale = Math.max(camera.scale, FOLLOWING_SCALE);
    if (app.following) camera.moveTo(app.selectedPlace ?? camera.center);
    this.#wasFollowing = app.following;
    if (app.inspected?.id === app.sought) {
      if (app.selectedPlace && !camera.fitted) camera.moveTo(app.selectedPlace);
      app.sought = null;
    }
    const window = camera.window(app.scene.windowSide);
    if (String(window) !== String(app.watched.window)) app.watch({ window });
  }

  draw() {
    const { app, camera } = this;
    this.#aim();
    const shown = app.status.overlays
      .map((overlay) => [overlay, app.grids.get(`${overlay.type}:${overlay.id}`)])
      .filter(([{ type, id }, grid]) => grid && app.shows(type, id));
    const { true: lines = [], false: washes = [] } = Object.groupBy(shown, ([{ type }]) => type === "links");
    if (this.#layers) {
      const { gl, ground, overlays, links, figures } = this.#layers;
      byId("ground").hidden = !app.scene.hasSpace;
      if (app.scene.hasSpace) ground.draw(camera, app.grids.get("ground"));
      clear(gl);
      for (const each of washes.toReversed()) overlays.draw(camera, ...each, app.scene.looks.length === 0);
      for (const each of lines) links.draw(camera, ...each);
      figures.draw(camera, app);
    }
    const inspecting = this.tools.chosen === "inspect";
    const hovered = inspecting && this.#pointer && !this.#drag ? this.#figureAt(this.#pointer) : null;
    byId("marks").style.cursor = hovered ? "pointer" : inspecting ? "grab" : "crosshair";
    this.marks.draw(hovered, lines);
    this.tools.draw();
  }
}
