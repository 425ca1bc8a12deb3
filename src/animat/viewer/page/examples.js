// The bundled examples. Once one is picked, the server's front page is that world's.

import { byId, html, render } from "./dom.js";

async function pick(name) {
  try {
    const response = await fetch(`examples/${name}`, { method: "POST" });
    if (!response.ok) throw new Error(await response.text());
    location.assign("./");
  } catch (error) {
    document.querySelector("[role=alert]").textContent = `${name} could not be opened: ${error.message}`;
  }
}

const card = ([name, summary]) =>
  html(
    "button",
    { onclick: () => pick(name) },
    html("img", { src: `thumbnails/${name}.webp`, alt: "" }),
    html("strong", name),
    html("span", summary),
  );

render(byId("examples"), Object.entries(await (await fetch("examples")).json()).map(card));
