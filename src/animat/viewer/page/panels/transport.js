// Play, pause, step, speed and the timeline.

import { latestOnly } from "../connection.js";
import { byId, html, render, submitted } from "../dom.js";
import { choices, iconButton, percent, short, whole } from "../widgets.js";

const SPEEDS = [1, 3, 10, 30, 60, 120, 300, 1000];
const SKIPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -100, PageUp: 100 };
const SHIFTED = 10;
const RATE_MILLISECONDS = 1000;

export class Transport {
  #held = null; // the timeline's end as the thumb was seized, so that the track can't shift under it
  #rate = null;
  #since = null;
  #seek = latestOnly((tick) => this.app.request("seek", { tick }));
  #owed = 0; // ticks to skip, which add up while a request is under way
  #skip = latestOnly(() => {
    const ticks = this.#owed;
    this.#owed = 0;
    return this.app.request("skip", { ticks });
  });

  constructor(app) {
    this.app = app;
  }

  toggle() {
    this.app.request("play", { playing: !this.app.status.playing });
  }

  forward() {
    this.app.request("step");
  }

  back() {
    this.app.request("step", { back: true });
  }

  skip(ticks) {
    this.#owed += ticks;
    this.#skip();
  }

  askForTick() {
    byId("transport").querySelector(".clock input").focus();
  }

  #clock({ tick }) {
    const onsubmit = submitted((fields, form) => {
      const text = fields.get("tick").replaceAll(/[,\s]/g, "");
      form.reset();
      if (!/^\d{1,15}$/.test(text))
        return text && this.app.complain(`A tick is a whole number, not "${text}".`);
      this.app.request("play", { playing: false });
      this.#seek(Number(text));
    });
    const label = "Go to tick";
    return html(
      "form.clock",
      { onsubmit, title: `${label} (T)` },
      "tick ",
      html("output", { id: "tick" }, whole(tick)),
      html("input", {
        name: "tick",
        "aria-label": label,
        placeholder: label,
        inputmode: "numeric",
        autocomplete: "off",
      }),
    );
  }

  #measure({ tick, playing }) {
    const now = performance.now();
    if (!playing || tick < this.#since?.tick) this.#rate = this.#since = null;
    if (playing && this.#since && now - this.#since.time > RATE_MILLISECONDS) {
      this.#rate = ((tick - this.#since.tick) * 1000) / (now - this.#since.time);
      this.#since = null;
    }
    if (playing) this.#since ??= { tick, time: now };
  }

  #timeline({ first, last, end }) {
    const max = this.#held ?? end;
    const along = (tick) => percent((tick - first) / (max - first || 1));
    const marks = this.app.scene.marks.filter((tick) => tick > first && tick <= max);
    const mark = (tick) => {
      const title = `Go to tick ${whole(tick)}, for which something is scheduled`;
      return html("button", { title, style: { left: along(tick) }, onclick: () => this.#seek(tick) });
    };
    return html(
      "div.timeline",
      { style: { "--reached": along(last), "--shown": along(this.app.status.tick) } },
      html("div.marks", marks.map(mark)),
      html("input", {
        ...{ type: "range", min: first, max, "aria-label": "Timeline" },
        onpointerdown: () => {
          this.#held = end;
          this.app.request("play", { playing: false });
        },
        onpointerup: () => (this.#held = null),
        oninput: ({ target }) => this.#seek(target.valueAsNumber),
        // The thumb follows the frames, so moving it from where it stands would lose quick strokes.
        onkeydown: (event) => {
          if (!Object.hasOwn(SKIPS, event.key)) return;
          event.preventDefault();
          this.skip(SKIPS[event.key] * (event.shiftKey ? SHIFTED : 1));
        },
      }),
    );
  }

  #speedPicker({ speed }) {
    const speeds = [...new Set([...SPEEDS, speed ?? 1])].sort((a, b) => a - b);
    const onchange = ({ target }) => this.app.request("pace", { speed: Number(target.value) || null });
    const label = (each) => (each === null ? "Full speed" : `${short(each)} ticks/s`);
    return html(
      "select",
      { key: speed, "aria-label": "Speed", onchange },
      choices([...speeds, null], speed, label),
    );
  }

  draw() {
    const { status, offline } = this.app;
    const { tick, last, end, live, speed, recorded } = status;
    const playing = status.playing && !offline;
    this.#measure({ tick, playing });
    const offPace = this.#rate && !(Math.abs(this.#rate / speed - 1) < 0.2);
    render(
      byId("transport"),
      iconButton("back", "Step back (,)", () => this.back()),
      iconButton(playing ? "pause" : "play", playing ? "Pause" : "Play", () => this.toggle(), {
        class: "primary",
      }),
      iconButton("forward", "Step (.)", () => this.forward()),
      this.#clock(status),
      this.#timeline(status),
      html("span.note", whole(end)),
      html(
        "button.era",
        {
          class: offline ? "offline" : live && "live",
          disabled: live || recorded || Boolean(offline),
          title: "Go to the present",
          onclick: () => this.#seek(last),
        },
        offline ? "Offline" : live ? "Live" : "Replay",
      ),
      this.#speedPicker(status),
      html("span.note.rate", offPace ? `at ${short(this.#rate)}/s` : ""),
    );
    if (this.#held === null) byId("transport").querySelector(".timeline input").value = tick;
  }
}
