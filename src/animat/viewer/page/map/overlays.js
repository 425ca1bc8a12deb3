// Scent, pheromone, sound and tile layers, as washes of color over the ground.

import { channels, Program, Texture, viewOf, WHOLE_SCREEN } from "./gl.js";

const OPACITY = { scent: 0.45, pheromone: 0.8, sound: 0.4, layer: 0.38 };

const WASH = `
  uniform sampler2D levels;
  uniform vec3 window, color;
  uniform vec2 world;
  uniform float opacity, scale;
  in vec2 place;
  out vec4 pixel;
  void main() {
    if (any(lessThan(place, vec2(0))) || any(greaterThan(place, world))) discard;
    // A pixel that covers several samples shows the strongest, so that a thin trail stays in sight.
    vec2 at = (place - window.xy) / window.z, size = vec2(textureSize(levels, 0));
    float covered = min(ceil(1.0 / (scale * window.z)), 8.0), level = 0.0;
    if (covered > 1.0) at = floor(at - covered / 2.0 + 0.5) + 0.5;
    for (float y = 0.0; y < covered; y++)
      for (float x = 0.0; x < covered; x++) level = max(level, texture(levels, (at + vec2(x, y)) / size).r);
    pixel = vec4(color / 255.0, 1.0) * opacity * level;
  }`;

export class Overlays {
  #textures = new Map();

  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, WHOLE_SCREEN, WASH);
  }

  /** Where tiles are `alone`, there are no figures for a layer to hide. */
  draw(camera, { type, id, color }, grid, alone) {
    const { gl } = this;
    const name = `${type}:${id}`;
    if (!this.#textures.has(name)) {
      this.#textures.set(name, new Texture(gl, type === "layer" ? gl.NEAREST : gl.LINEAR));
    }
    const levels = this.#textures.get(name).load(grid);
    const wash = { levels, window: grid.window, color: channels(color), opacity: alone ? 1 : OPACITY[type] };
    this.program.use({ ...viewOf(camera), ...wash });
    gl.bindVertexArray(null);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
}
