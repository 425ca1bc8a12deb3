// The top bar: the title, finding someone by name, and saving.

import { download } from "../connection.js";
import { byId, html, render, submitted } from "../dom.js";
import { icon, whole } from "../widgets.js";

function finder(app) {
  const onsubmit = submitted(async (fields, form) => {
    const { result } = await app.request("find", { name: fields.get("name") });
    if (!result) return;
    form.reset();
    form.elements.name.blur();
    app.reveal(result);
  });
  const label = "Find by name or id";
  return html(
    "form",
    { onsubmit },
    html("input", {
      name: "name",
      list: "names",
      placeholder: label,
      "aria-label": label,
      autocomplete: "off",
    }),
    html(
      "datalist",
      { id: "names" },
      app.scene.names.map(([value]) => html("option", { value })),
    ),
  );
}

export function drawMasthead(app) {
  const { title, size, wraps, hasSpace, looks } = app.scene;
  const facts = [
    hasSpace && `${size.map(whole).join(" × ")}${wraps ? " torus" : ""}`,
    looks.length > 0 && `${whole(app.crowd.size)} alive`,
  ];
  const { tabs, recorded } = app.status;
  if (document.title !== `${title} · animat`) document.title = `${title} · animat`;
  render(
    byId("masthead"),
    html("img", { src: "icon.svg", alt: "" }),
    "gallery" in document.body.dataset
      ? html("a.brand", { href: "examples.html", title: "Pick another world" }, "Examples")
      : html("span.brand", "animat"),
    html("h1", title),
    html(
      "span.facts",
      facts.filter(Boolean).join(" · "),
      recorded && html("span.pill", "recorded run"),
      tabs > 1 && html("span.pill", `${tabs} tabs share this world`),
    ),
    finder(app),
    html("button", { onclick: () => download(app, "snapshot", "animat") }, icon("save"), "Save snapshot"),
  );
}
