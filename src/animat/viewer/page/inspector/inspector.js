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

const SIGHT_HINT = "The lit area on the map is all that it can see";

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

/** A nested mind that doesn't have the creature now. Its account is of when it last did. */
function resting(reasons) {
  const panel = PANELS.get(reasons.type);
  const account = panel ? panel.draw(reasons) : html("p.account", tidy(reasons.text));
  const summary = html("summary.note", `${panel?.title ?? "A mind within it"}: resting`);
  return html("section.mind.resting", html("details", summary, html("div", html("h4", "As it last was"), account)));
}

const hasOwnMind = ({ controlled, taken_over: taken, minds }) =>
  !controlled || taken || minds.some((mind) => mind.stand_in);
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

  #links({ kind, count, ends }) {
    const end = ([id, name]) => html("button.chip", { onclick: () => this.app.reveal(id) }, name);
    const rest = count > ends.length && html("span.note", `and ${whole(count - ends.length)} more`);
    return html("div.chips.links", html("span.note", kind), ends.map(end), rest);
  }

  #takeOver({ id, taken_over: taken }) {
    const onclick = () => this.app.request("control", { who: id, taken: !taken });
    return html("button.small", { onclick }, taken ? "Hand back" : "Take over");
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
    const at = this.app.scene.hasSpace ? ` at ${tileOf(position)}` : "";
    const where = `${template}${at}${sight > 0 ? ` · sight ${short(sight)}` : ""}`;
    // The turns of its way are on the map.
    const doing = death ? `Died ${death}` : action?.replace(/ by way of .*\)/, "");
    const now = [doing, ...sensations].filter(Boolean).map(tidy).join("; ");
    const takeOver = look.creature && !death && hasOwnMind(creature) && this.#takeOver(creature);
    return html(
      "section",
      this.#title(name, look),
      html("div.buttons", html("span.label.note", { title: sight > 0 && SIGHT_HINT }, where), takeOver),
      (at || now) && html("p.doing", { class: death && "dead" }, now),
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
      // A player needs to know what happened more than why.
      controlled && [storyOf(creature), !death && this.actions.draw(creature)],
      section("Links", creature.links.map((each) => this.#links(each))),
      explanations("Mind", creature.minds),
      creature.resting.map(resting),
      explanations("Notes", creature.features.filter(({ type }) => type !== "LinkReport")),
      codeOf(creature),
      !controlled && storyOf(creature),
      section("Beliefs", beliefs.map(belief), "strength · confidence"),
      section("Memories", memories, "bracketed on the map"),
    ];
  }

  draw() {
    const { inspected, watched } = this.app;
    const panel = byId("inspector");
    panel.classList.toggle("empty", watched.selected === null);
    panel.hidden = this.app.scene.looks.length === 0;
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
