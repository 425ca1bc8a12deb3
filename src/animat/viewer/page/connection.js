// The socket to the server. Each request gets one reply, in order, and frames come when asked for.

import { html } from "./dom.js";

const RETRY_MILLISECONDS = 1500;
const ARRAY_TYPES = {
  float32: Float32Array,
  int8: Int8Array,
  int16: Int16Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
};

/** The header, with each array that it lists as `{data, shape}`. frames.py has the layout. */
function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  for (const [name, [type, shape, offset]] of Object.entries(frame.arrays)) {
    const size = shape.reduce((product, side) => product * side, 1);
    frame.arrays[name] = { shape, data: new ARRAY_TYPES[type](buffer, 4 + length + offset, size) };
  }
  return frame;
}

export class Connection {
  #socket;
  #awaited = [];

  constructor(listener) {
    this.listener = listener;
    this.#open();
  }

  #open() {
    this.#socket = new WebSocket(`ws://${location.host}/socket`);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.listener.opened();
    this.#socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#awaited.shift()(JSON.parse(data));
      else this.listener.received(unpack(data));
    };
    this.#socket.onclose = ({ reason }) => {
      for (const resolve of this.#awaited.splice(0)) resolve({ lost: true });
      this.listener.closed(reason);
      setTimeout(() => this.#open(), RETRY_MILLISECONDS);
    };
  }

  /** Resolves to `{result}`, `{error}` or `{lost}`. */
  async send(request) {
    if (this.#socket.readyState !== WebSocket.OPEN) return { lost: true };
    this.#socket.send(JSON.stringify(request));
    return new Promise((resolve) => this.#awaited.push(resolve));
  }
}

/** Saves what the server makes, under a name with the tick on which it did so. */
export async function download(app, what, extension) {
  try {
    const response = await fetch(what, { method: "POST" });
    if (!response.ok) throw new Error(await response.text());
    const href = URL.createObjectURL(await response.blob());
    html("a", {
      href,
      download: `${app.scene.title}-${response.headers.get("Animat-Tick")}.${extension}`,
    }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    app.complain(`Nothing was saved: ${error.message}`);
  }
}

/** Wraps an async function so that, while one call is under way, only the latest of the next is kept. */
export function latestOnly(call) {
  let busy = false;
  let waiting = null;
  return async (...parameters) => {
    waiting = parameters;
    if (busy) return;
    busy = true;
    while (waiting) {
      const next = waiting;
      waiting = null;
      await call(...next);
    }
    busy = false;
  };
}
