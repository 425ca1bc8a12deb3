// What the page has to say, over the map.

import { byId, html, render } from "../dom.js";
import { iconButton, whole } from "../widgets.js";

const button = (label, onclick) => html("button.small", { onclick }, label);

function failureNotice(app, failure) {
  const { title, text, line, losses, when } = failure;
  if (app.dismissed.has(when)) return null;
  return html(
    "div.notice.bad",
    { key: "failure" },
    html("strong", title),
    html("pre", text),
    line && html("pre.blamed", line.join("  ")),
    html(
      "div.buttons",
      losses.length > 0 && [
        button("Carry on without it", () => app.request("accept")),
        button("Start afresh", () => app.restart()),
      ],
      button("Dismiss", () => app.redraw(app.dismissed.add(when))),
    ),
  );
}

const brief = (lines, onclick, ...buttons) =>
  html(
    "div.notice.brief",
    html(
      "div",
      lines.map((line) => html("p", line)),
    ),
    buttons,
    iconButton("close", "Dismiss", onclick),
  );

function branchNotice(app, [start, last]) {
  const lost = last > start ? `ticks ${whole(start + 1)} to ${whole(last)} are` : "the recorded run is";
  const text = `You branched on tick ${whole(start)}, so ${lost} set aside.`;
  const undo = button("Undo", () => app.request("undo"));
  return !app.dismissed.has(text) && brief([text], () => app.redraw(app.dismissed.add(text)), undo);
}

export function drawNotices(app) {
  const { trouble, stopped, playing, failure, branch, reading } = (!app.offline && app.frame?.status) || {};
  render(
    byId("notices"),
    app.offline && html("div.notice.bad", html("strong", "Not connected"), html("p", app.offline)),
    failure && failureNotice(app, failure),
    trouble &&
      html("div.notice.bad", html("strong", "The world has paused on an error"), html("pre", trouble)),
    stopped && !playing && html("div.notice", `The run is over: ${stopped}. Play carries on regardless.`),
    app.error &&
      html(
        "div.notice.bad.brief",
        html("p", app.error),
        iconButton("close", "Dismiss", () => app.complain(null)),
      ),
    app.surprise && brief([app.surprise], () => app.set({ surprise: null })),
    branch && branchNotice(app, branch),
    app.news.length > 0 && !failure && !reading && brief(app.news, () => app.set({ news: [] })),
    reading && html("div.notice", "Taking up your edit…"),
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
