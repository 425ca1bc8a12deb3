import { App } from "./app.js";
import { Inspector } from "./inspector/inspector.js";
import { listenForKeys } from "./keys.js";
import { WorldMap } from "./map/map.js";
import { Charts } from "./panels/charts.js";
import { drawLegend, drawOverlays } from "./panels/legend.js";
import { drawMasthead } from "./panels/masthead.js";
import { drawNotices, drawPlayer } from "./panels/notices.js";
import { Questions } from "./panels/questions.js";
import { Setup } from "./panels/setup.js";
import { Sliders } from "./panels/sliders.js";
import { Transport } from "./panels/transport.js";
import { keepTooltips } from "./tooltips.js";

const app = new App(draw);
const map = new WorldMap(app);
const transport = new Transport(app);
const parts = [
  map,
  transport,
  ...[Sliders, Charts, Setup, Questions, Inspector].map((Part) => new Part(app)),
];

function draw() {
  drawNotices(app);
  if (!app.frame) return;
  for (const drawPanel of [drawMasthead, drawLegend, drawOverlays, drawPlayer]) drawPanel(app);
  for (const part of parts) part.draw();
}

keepTooltips();
listenForKeys(app, {
  " ": () => transport.toggle(),
  ".": () => transport.forward(),
  ",": () => transport.back(),
  arrowright: () => transport.skip(1),
  arrowleft: () => transport.skip(-1),
  t: () => transport.askForTick(),
  f: () => app.set({ following: !app.following && app.watched.selected !== null }),
  escape: () => app.watch({ selected: null }),
  ...map.shortcuts,
});
addEventListener("error", ({ message }) => app.error !== message && app.complain(message));
