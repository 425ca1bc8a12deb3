// Sliders and switches for params, and monitors of globals.

import { latestOnly } from "../connection.js";
import { byId, html, render } from "../dom.js";
import { exact, heading, resetButton } from "../widgets.js";

export class Sliders {
  #wanted = new Map(); // by param, where the user has put it, until a frame has caught up with that
  #senders = new Map();
  #answered = new Set();
  #frame = null;

  constructor(app) {
    this.app = app;
  }

  #move(param, value) {
    this.#wanted.set(param, value);
    this.#answered.delete(param);
    this.app.redraw();
  }

  #set(param, value) {
    const send = async (value) => {
      await this.app.request("slide", { param, value });
      if (this.#wanted.get(param) === value) this.#answered.add(param);
      this.#frame = this.app.frame;
    };
    if (!this.#senders.has(param)) this.#senders.set(param, latestOnly(send));
    this.#move(param, value);
    this.#senders.get(param)(value);
  }

  #valueOf(param) {
    const { params, chosen } = this.app.status;
    const waits = this.app.scene.sliders[param].effect === "restart" && Object.hasOwn(chosen, param);
    return this.#wanted.get(param) ?? (waits ? chosen : params)[param];
  }

  #control([param, { min, max, step, effect, written }]) {
    const value = this.#valueOf(param);
    const common = { name: param, "aria-label": param };
    const isFlag = typeof value === "boolean";
    const set = ({ target }) => this.#set(param, isFlag ? target.checked : target.valueAsNumber);
    const typed = (event) => (Number.isFinite(event.target.valueAsNumber) ? set(event) : this.app.redraw());
    const slider = html("input", {
      ...{ ...common, type: "range", min, max, step },
      // A patch copies the world, so it waits for the thumb to be let go.
      oninput: effect === "patch" ? ({ target }) => this.#move(param, target.valueAsNumber) : set,
      onchange: set,
    });
    const number = { name: param, "aria-label": `Value of ${param}`, type: "number", step: "any" };
    const isChanged = written !== null && value !== written;
    const pending = effect === "restart" && value !== this.app.status.params[param];
    return html(
      "div.slider",
      { key: param, class: isChanged && "overridden" },
      html(
        "div.field",
        html("span.label", { title: param }, param),
        isChanged && resetButton(param, written, () => this.#set(param, written)),
        isFlag
          ? html("input", { ...common, key: "flag", type: "checkbox", onchange: set })
          : html("input", { ...number, key: "number", onchange: typed }),
      ),
      !isFlag && slider,
      effect === "restart" && html("p.note", { class: pending && "pending" }, "Applies at the next restart"),
    );
  }

  draw() {
    const { frame, scene, status } = this.app;
    for (const param of this.#answered) {
      if (frame !== this.#frame) this.#wanted.delete(param) && this.#answered.delete(param);
    }
    const controls = Object.entries(scene.sliders).map((each) => this.#control(each));
    render(byId("params"), controls.length > 0 && [heading("Params"), controls]);
    for (const input of byId("params").querySelectorAll("input")) {
      const value = this.#valueOf(input.name);
      if (input.type === "checkbox") input.checked = value;
      else if (input.type === "range" || input !== document.activeElement) input.value = value;
    }
    const monitors = Object.entries(status.globals).map(monitor);
    render(byId("monitors"), monitors.length > 0 && [heading("Globals"), monitors]);
  }
}

function monitor([name, value]) {
  const text = typeof value === "number" ? exact(value) : value;
  return html("div.field", { title: `${name}: ${text}` }, html("span.label", name), html("output", text));
}
