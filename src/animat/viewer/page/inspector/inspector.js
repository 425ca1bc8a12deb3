// The selected creature: its body, its mind, what it knows and what has happened to it.

import { byId, html, render } from "../dom.js";
import { bar, glyph, heading, iconButton, short, tidy, whole } from "../widgets.js";
import { Actions } from "./actions.js";
import { codeOf } from "./code.js";

// Plugins' modules, by the type of explanation that each draws. One that fails to load leaves the text.
const PANELS = new Map();
const load = async (type) => PANELS.set(type, await import(`../plugins/${type}.js`));
const types = await (await fetch("plugins/all.json")).json();
await Promise.all(types.map((type) => load(type).catch(console.error)));

const SIGHT_HINT = "The disk on the map is the range of its sight; walls may hide some of it";

const section = (title, rows, ...asides) =>
  rows.length > 0 && html("section", { key: title }, heading(title, ...asides), rows);

function need({ name, value, trigger, critical }) {
  const tone = value <= critical ? "bad" : value <= trigger ? "low" : "good";
  return html(
    "div.gauge",
    html("span.label", name),
    bar(value, tone, [critical, trigger]),
    html("output", value.toFixed(2)),
  );
}

function belief({ about, that, of, strength, confidence, source }) {
  const claim =
    about === "self"
      ? `it ${that === "can_evade" ? `can evade ${of}` : `is ${that}`}`
      : `${about} is ${that}`;
  return html(
    "div.belief",
    { title: source },
    html("span.label", claim),
    bar(strength, "calm"),
    bar(confidence, "plain"),
  );
}

/** Those that have no picture of their own, such as behaviors, speak for themselves. */
function explanations(title, all) {
  const { true: drawn = [], false: spoken = [] } = Object.groupBy(all, ({ type }) => PANELS.has(type));
  const picture = (reasons) => {
    const panel = PANELS.get(reasons.type);
    return html("section.mind", { key: reasons.type }, heading(panel.title), panel.draw(reasons));
  };
  return [
    section(
      title,
      spoken.map(({ text }) => html("p.account", tidy(text))),
    ),
    drawn.map(picture),
  ];
}

const isExternal = ({ minds }) => minds.some((mind) => mind.type === "Controlled" && !mind.taken_over);
const tileOf = (place) => place.slice(0, 2).map(Math.floor).join(", ");
const fact = ([name, value]) => html("div.fact", html("span.note", name), html("span", value));
const line = ({ tick, kind, text }) =>
  html("li", { class: kind }, html("time", whole(tick)), html("span", tidy(text)));
const storyOf = ({ story }) => section("Story", story.length ? [html("ol.story", story.map(line))] : []);
const invitation = () =>
  html(
    "p.invitation",
    html("strong", "Click any creature"),
    "to see what it senses, remembers and decides, and why.",
  );

export class Inspector {
  constructor(app) {
    this.app = app;
    this.actions = new Actions(app);
  }

  #memory({ tick, kind, who, template, role, place }) {
    const look = this.app.lookOf(template);
    return html(
      "div.entry",
      look ? glyph(look) : html("span.glyph"),
      html("span.label", `${kind} ${who}`, html("span.note", ` ${role} at ${tileOf(place)}`)),
      html("time", `${whole(this.app.status.tick - tick)} ago`),
    );
  }

  #takeOver({ id, controlled }) {
    const onclick = () => this.app.request("control", { who: id, taken: !controlled });
    return html("button.small", { onclick }, controlled ? "Hand back" : "Take over");
  }

  #title(name, look) {
    const { app } = this;
    const follow = () => app.set({ following: !app.following });
    return html(
      "div.title",
      look && glyph(look),
      html("h3", name),
      iconButton("follow", "Follow (F)", follow, { "aria-pressed": String(app.following) }),
      iconButton("close", "Close (Esc)", () => app.watch({ selected: null })),
    );
  }

  #body(creature) {
    const { name, template, position, sight, action, death, sensations, contents } = creature;
    const look = this.app.lookOf(template);
    const where = `${template} at ${tileOf(position)}${sight > 0 ? ` · sight ${short(sight)}` : ""}`;
    // The turns of its way are on the map.
    const doing = death ? `Died ${death}` : action?.replace(/ by way of .*\)/, "");
    const now = [doing, ...sensations].filter(Boolean).map(tidy).join("; ");
    const takeOver = look.creature && !death && !isExternal(creature) && this.#takeOver(creature);
    return html(
      "section",
      this.#title(name, look),
      html("div.buttons", html("span.label.note", { title: SIGHT_HINT }, where), takeOver),
      html("p.doing", { class: death && "dead", title: now }, now),
      html("div", creature.needs.map(need)),
      html("div.traits", Object.entries(creature.traits).map(fact)),
      contents.length > 0 && fact(["holds", contents.join(", ")]),
    );
  }

  #creature(creature) {
    const { beliefs, controlled, death } = creature;
    const memories = creature.memories.map((each) => this.#memory(each));
    return [
      this.#body(creature),
      explanations("Features", creature.features),
      explanations("Mind", creature.minds),
      controlled && !death && this.actions.draw(creature),
      codeOf(creature),
      storyOf(creature),
      section("Beliefs", beliefs.map(belief), "strength · confidence"),
      section("Memories", memories, "bracketed on the map"),
    ];
  }

  draw() {
    const { inspected, watched } = this.app;
    const panel = byId("inspector");
    panel.classList.toggle("empty", watched.selected === null);
    if (watched.selected === null) {
      render(panel, invitation());
    } else if (inspected?.absent) {
      render(
        panel,
        html(
          "section",
          this.#title(`#${inspected.id}`),
          html("p.note", `Not here on this tick: ${inspected.absent}.`),
        ),
        storyOf(inspected),
        html("section", { key: "invitation" }, invitation()),
      );
    } else if (inspected) {
      render(panel, this.#creature(inspected));
    }
  }
}
