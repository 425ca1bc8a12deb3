// Links, as lines beneath the figures.

import { channels, Program, viewOf } from "./gl.js";

const ENDS = `
  uniform vec2 corner, span;
  layout(location = 0) in vec2 end;
  out vec2 place;
  void main() {
    place = end;
    gl_Position = vec4(((end - corner) / span * 2.0 - 1.0) * vec2(1, -1), 0.0, 1.0);
  }`;

const LINE = `
  uniform vec2 world;
  uniform vec3 color;
  uniform float opacity;
  in vec2 place;
  out vec4 pixel;
  void main() {
    if (any(lessThan(place, vec2(0))) || any(greaterThan(place, world))) discard;
    pixel = vec4(color / 255.0, 1.0) * opacity;
  }`;

export class Links {
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, ENDS, LINE);
    this.buffer = gl.createBuffer();
    this.layout = gl.createVertexArray();
  }

  /** Takes the two ends of each line. The more there are in view, the fainter each is. */
  draw(camera, { color }, { data, shape: [count] }) {
    const { gl } = this;
    const opacity = Math.min(0.5, 7 * Math.sqrt(camera.closeness / count));
    this.program.use({ ...viewOf(camera), opacity, color: channels(color) });
    gl.bindVertexArray(this.layout);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, data, gl.STREAM_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    gl.drawArrays(gl.LINES, 0, 2 * count);
  }
}
