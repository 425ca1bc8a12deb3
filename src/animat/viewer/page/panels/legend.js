// Who is on the map, and what is laid over it.

import { byId, html, render } from "../dom.js";
import { choices, glyph, heading, whole } from "../widgets.js";

function kindRow(app, look, kind) {
  const onclick = () => {
    if (!app.hidden.delete(kind)) app.hidden.add(kind);
    app.redraw();
  };
  return html(
    "button.row",
    { "aria-pressed": String(!app.hidden.has(kind)), title: "Show or hide", onclick },
    glyph(look),
    html("span.label", look.template),
    html("span.count", whole(app.crowd.counts[kind])),
  );
}

function shadingKey({ colors, labels }) {
  const swatch = (color, at) => html("span", { style: { "--color": color } }, labels[at]);
  return html("div.swatches", { class: labels.includes("") ? "ramp" : "words" }, colors.map(swatch));
}

function groundKey(entries) {
  const swatch = ([word, color]) => html("span", { style: { "--color": color } }, word);
  return entries.length > 0 && html("div.swatches.words.ground", entries.map(swatch));
}

function shadingPicker(app) {
  const onchange = ({ target }) => app.watch({ shading: target.value || null });
  const options = choices([null, ...app.scene.shadings], app.watched.shading, (name) => name ?? "kind");
  return html("label.field", "Color by", html("select", { onchange }, options));
}

export function drawLegend(app) {
  const rows = app.scene.looks
    .map((look, kind) => ({ look, kind }))
    .filter(({ look }) => look.drawn)
    .filter(({ look, kind }) => app.crowd.counts[kind] || Object.hasOwn(app.charts.counts, look.template))
    .sort((a, b) => b.look.creature - a.look.creature)
    .map(({ look, kind }) => kindRow(app, look, kind));
  render(
    byId("legend"),
    rows.length > 0 && [heading("Population"), html("div", rows)],
    app.scene.shadings.length > 0 && shadingPicker(app),
    app.frame.shading && shadingKey(app.frame.shading),
    groundKey(app.scene.groundKey),
  );
}

function toggle(label, note, color, on, onclick) {
  return html(
    "button.row",
    { role: "switch", "aria-checked": String(on), style: { "--color": color }, onclick },
    html("span.switch"),
    html("span.label", label),
    html("span.note", note),
  );
}

export function drawOverlays(app) {
  const { wind } = app.watched;
  const rows = app.status.overlays.map(({ type, id, color }) =>
    toggle(id, type, color, app.shows(type, id), () => app.toggleOverlay(type, id)),
  );
  if (app.status.windy) rows.push(toggle("wind", "", "#9fd4f5", wind, () => app.watch({ wind: !wind })));
  render(byId("overlays"), rows.length > 0 && [heading("Overlays"), rows]);
}
