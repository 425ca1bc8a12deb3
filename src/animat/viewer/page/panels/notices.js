// What the page has to say, over the map.

import { byId, html, render } from "../dom.js";

export function drawNotices(app) {
  const { trouble, stopped, playing } = app.frame?.status ?? {};
  render(
    byId("notices"),
    app.offline && html("div.notice.bad", html("strong", "Not connected"), html("p", app.offline)),
    trouble &&
      html("div.notice.bad", html("strong", "The world has paused on an error"), html("pre", trouble)),
    stopped && !playing && html("div.notice", `The run is over: ${stopped}. Play carries on regardless.`),
    app.error && html("div.notice.bad", html("p", app.error)),
    !app.offline && (app.slowRequests > 0 || !app.frame) && html("div.notice", "Working…"),
  );
}

export function drawPlayer(app) {
  const { player, unanswered } = app.status;
  const { goal } = app.scene;
  const onclick = () => app.watch({ selected: player.id });
  render(
    byId("player"),
    player &&
      !unanswered && [
        goal && html("p.goal", goal),
        player.hint.map((key) => html("kbd", key)),
        html("span", player.turns ? "take the turn of" : "drive"),
        html("button.small", { title: "Inspect", onclick }, player.name),
      ],
  );
}
