// The scenario's numbers, to change and restart with.

import { byId, html, render, submitted } from "../dom.js";
import { heading, resetButton } from "../widgets.js";

const SEED = "world.seed";
const isFlag = (text) => text === "true" || text === "false";
const templateOf = (path) => (path.startsWith("templates.") ? path.split(".")[1] : null);

/** By path, what an error says of each of these fields. Its lines are "place: path: cause". */
function refusalsIn(error, paths) {
  const refusals = error.split("\n").flatMap((line) => {
    const [, blamed, ...cause] = line.split(": ");
    const isBlamed = (path) => `${path}.`.startsWith(`${blamed}.`);
    return paths.filter(isBlamed).map((path) => [path, cause.join(": ")]);
  });
  return new Map(refusals);
}

export class Setup {
  #typed = new Map(); // by path, the text that the next restart will send
  #refusals = new Map();
  #scene = null;

  constructor(app) {
    this.app = app;
  }

  #type(path, text) {
    if (text === this.app.scene.settings[path]) this.#typed.delete(path);
    else this.#typed.set(path, text);
    this.#refusals.delete(path);
    this.#render();
  }

  async #restart() {
    const typed = [...this.#typed].filter(([path]) => Object.hasOwn(this.app.scene.settings, path));
    const blank = typed.filter(([, text]) => text === "");
    if (blank.length) return this.#refuse(new Map(blank.map(([path]) => [path, "it needs a number"])));
    const settings = typed.map(([path, text]) => [path, isFlag(text) ? text === "true" : Number(text)]);
    const reply = await this.app.restart(Object.fromEntries(settings));
    if (reply.error) return this.#refuse(refusalsIn(reply.error, Object.keys(this.app.scene.settings)));
    if (reply.lost) return;
    for (const [path, text] of typed) if (this.#typed.get(path) === text) this.#typed.delete(path);
    this.#refusals.clear();
  }

  #refuse(refusals) {
    this.#refusals = refusals;
    this.#render();
    const marked = [...byId("setup").querySelectorAll("[aria-invalid]")];
    for (const input of marked) input.closest("details")?.setAttribute("open", "");
    marked[0]?.scrollIntoView({ block: "center" });
  }

  #reseed() {
    this.#type(SEED, String(crypto.getRandomValues(new Uint16Array(1))[0]));
    this.#restart();
  }

  #textOf(path) {
    return this.#typed.get(path) ?? this.app.scene.settings[path];
  }

  #writtenOf(path) {
    return this.app.scene.written[path] ?? this.app.scene.settings[path];
  }

  #isOverridden(path) {
    return this.#textOf(path) !== this.#writtenOf(path);
  }

  #field(path) {
    const [label, refusal] = [this.app.scene.labels[path], this.#refusals.get(path)];
    const flag = isFlag(this.app.scene.settings[path]);
    const input = html("input", {
      ...{ key: "input", name: path, "aria-label": label, "aria-invalid": refusal && "true" },
      ...(flag ? { type: "checkbox" } : { type: "number", step: "any" }),
      oninput: ({ target }) => this.#type(path, flag ? String(target.checked) : target.value),
    });
    const written = this.#writtenOf(path);
    return html(
      "div",
      { key: path, class: this.#isOverridden(path) && "overridden" },
      html(
        "div.field",
        { title: path },
        html("span.label", label),
        this.#isOverridden(path) && resetButton(label, written, () => this.#type(path, written)),
        input,
      ),
      refusal && html("p.refusal", { role: "alert" }, refusal),
    );
  }

  #group([template, paths]) {
    const fields = paths.map((path) => this.#field(path));
    if (template === null) return fields;
    const marks = [
      paths.some((path) => this.#isOverridden(path)) && "overridden",
      paths.some((path) => this.#refusals.has(path)) && "refusal",
    ];
    return html("details", { key: template }, html("summary", { class: marks }, template), fields);
  }

  #render() {
    const { settings } = this.app.scene;
    const reseed = html("button", { type: "button", onclick: () => this.#reseed() }, "New seed");
    render(
      byId("setup"),
      heading("Setup", this.#typed.size > 0 && html("span.pending", "restart to apply")),
      html(
        "form",
        { novalidate: true, onsubmit: submitted(() => this.#restart()) },
        html("div.buttons", html("button.primary", "Restart"), SEED in settings && reseed),
        [...Map.groupBy(Object.keys(settings), templateOf)].map((group) => this.#group(group)),
      ),
    );
    for (const input of byId("setup").querySelectorAll("input")) {
      const text = this.#textOf(input.name);
      if (input.type === "checkbox") input.checked = text === "true";
      else if (input.value !== text) input.value = text;
    }
  }

  draw() {
    if (this.app.scene === this.#scene) return;
    this.#scene = this.app.scene;
    for (const path of this.#typed.keys()) {
      if (this.#typed.get(path) === (this.#scene.settings[path] ?? this.#typed.get(path)))
        this.#typed.delete(path);
    }
    this.#render();
  }
}
