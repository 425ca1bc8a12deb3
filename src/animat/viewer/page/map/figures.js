// Creatures and things: one point sprite each, straight from the frame's arrays.

import { channels, Program, Texture, viewOf } from "./gl.js";

const CELL = 128; // a shape's pixels in the atlas
const PADDING = 1.25; // a sprite's width over its figure's, to leave room for the outline
const PIXELS_A_STEP = 3; // a width is sent as a byte of such steps, and a byte for the rest
const Tier = { HIDDEN: 0, THING: 1, CREATURE: 2, RARE: 3 };

const PLACE = `
  uniform sampler2D looks, palette;
  uniform vec2 corner, span;
  uniform float tier, density, shaded, scale;
  layout(location = 0) in vec2 position;
  layout(location = 1) in vec2 heading;
  layout(location = 2) in float kind;
  layout(location = 3) in float posture;
  layout(location = 4) in float shade;
  flat out vec4 tint;
  flat out vec2 facing;
  flat out float shape, width;
  void main() {
    vec3 color = texelFetch(looks, ivec2(0, kind), 0).rgb;
    vec4 look = floor(texelFetch(looks, ivec2(1, kind), 0) * 255.0 + 0.5);
    if (shaded > 0.0 && shade > 0.0) color = texelFetch(palette, ivec2(0, shade - 1.0), 0).rgb;
    else if (shaded > 0.0) color = mix(color, vec3(0.45), 0.5);
    bool turns = look.y > ${Tier.THING}.0 && heading != vec2(0);
    facing = turns ? normalize(heading) : vec2(1, 0);
    tint = vec4(color, posture == 1.0 ? 0.5 : 1.0);
    shape = look.x;
    width = (look.z + look.w / 255.0) * ${PIXELS_A_STEP}.0 * (posture > 0.0 ? 0.65 : 1.0);
    // In a sea of dots, the many are dimmed so that the few stand out.
    if (look.y < ${Tier.RARE}.0) tint.a *= mix(0.3, 1.0, smoothstep(1.0, 4.0, width));
    gl_PointSize = width * density * ${PADDING};
    // What is held shows at its holder's side.
    vec2 at = (position - corner + float(posture == 2.0) * 0.75 * width / scale) / span;
    bool due = posture == 2.0 && look.y > 0.0 ? tier == ${Tier.RARE}.0 : look.y == tier;
    gl_Position = due ? vec4(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0, 0, 1) : vec4(2, 2, 2, 1);
  }`;

const PAINT = `
  uniform sampler2D atlas;
  uniform float shapes;
  flat in vec4 tint;
  flat in vec2 facing;
  flat in float shape, width;
  out vec4 pixel;
  void main() {
    vec2 from = gl_PointCoord - 0.5;
    vec2 turned = clamp(vec2(dot(from, facing), from.y * facing.x - from.x * facing.y) + 0.5, 0.0, 1.0);
    vec4 ink = texture(atlas, vec2((shape + turned.x) / shapes, turned.y), -0.5);
    if (width < 4.0) ink = vec4(min(width / 1.6, 1.0) * (1.0 - smoothstep(0.35, 0.7, length(from))));
    pixel = vec4(ink.rgb * tint.rgb, ink.a) * tint.a;
  }`;

/** In CSS pixels: about a tile from close by, and from afar large enough to see, as far as there is room. */
export function widthOf(look, { scale, world }, crowd) {
  if (look.to_scale) return Math.min(Math.max(look.size * scale, 2), 255 * PIXELS_A_STEP);
  const spacing = scale * Math.sqrt((world[0] * world[1]) / (crowd.size || 1));
  const near = Math.min(0.55 * scale, 0.3 * spacing);
  const legible = Math.min(Math.max(scale, 8), 12, 0.42 * spacing);
  return Math.min(look.size * Math.max(legible, near, 0.8), 100);
}

/** Each shape in white with a dark edge, which the shader then tints. */
function paintAtlas(looks) {
  const pen = new OffscreenCanvas(CELL * looks.length, CELL).getContext("2d");
  looks.forEach(({ outline, shape }, at) => {
    const radius = CELL / 2 / PADDING;
    pen.setTransform(radius, 0, 0, radius, CELL * (at + 0.5), CELL / 2);
    const sheen = pen.createRadialGradient(0.1, -0.1, 0.2, 0, 0, 1.1);
    sheen.addColorStop(0, "#fff");
    sheen.addColorStop(1, "#ccc");
    Object.assign(pen, { fillStyle: sheen, strokeStyle: "#000a", lineWidth: 0.3, lineJoin: "round" });
    const path = new Path2D(`M${outline.join("L")}Z`);
    pen.stroke(path);
    pen.fill(path);
    const spots = {
      drop: [
        [0.2, -0.2],
        [0.2, 0.2],
      ],
      bush: [
        [0.3, -0.2],
        [-0.33, -0.15],
        [0, 0.35],
      ],
    };
    pen.fillStyle = shape === "drop" ? "#222" : "#888";
    for (const [x, y] of spots[shape] ?? []) {
      pen.beginPath();
      pen.arc(x, y, shape === "drop" ? 0.085 : 0.15, 0, 2 * Math.PI);
      pen.fill();
    }
  });
  return pen.canvas;
}

export class Figures {
  #scene = null;
  #crowd = null;
  #shapes = [];

  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, PLACE, PAINT);
    this.atlas = new Texture(gl, gl.LINEAR_MIPMAP_LINEAR);
    this.looks = new Texture(gl, gl.NEAREST);
    this.palette = new Texture(gl, gl.NEAREST);
    this.vertices = gl.createVertexArray();
    this.columns = [
      ["positions", 2, gl.FLOAT],
      ["headings", 2, gl.BYTE],
      ["kinds", 1, gl.SHORT],
      ["postures", 1, gl.UNSIGNED_BYTE],
      ["shades", 1, gl.UNSIGNED_BYTE],
    ].map(([name, size, type]) => ({ name, size, type, buffer: gl.createBuffer() }));
  }

  #loadShapes(scene) {
    const { gl } = this;
    const examples = new Map(scene.looks.map((look) => [look.shape, look]));
    this.#scene = scene;
    this.#shapes = [...examples.keys()];
    gl.bindTexture(gl.TEXTURE_2D, this.atlas.handle);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, paintAtlas([...examples.values()]));
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false);
    gl.generateMipmap(gl.TEXTURE_2D);
  }

  #loadCrowd(crowd) {
    const { gl } = this;
    this.#crowd = crowd;
    this.columns.forEach(({ name, size, type, buffer }, location) => {
      if (!crowd[name]) return gl.disableVertexAttribArray(location);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, crowd[name], gl.STREAM_DRAW);
      gl.vertexAttribPointer(location, size, type, false, 0, 0);
      gl.enableVertexAttribArray(location);
    });
  }

  draw(camera, { scene, crowd, hidden, frame }) {
    const { gl } = this;
    if (!crowd.size) return;
    gl.bindVertexArray(this.vertices);
    if (scene !== this.#scene) this.#loadShapes(scene);
    if (crowd !== this.#crowd) this.#loadCrowd(crowd);

    const tierOf = ({ creature }, kind) => {
      if (hidden.has(kind)) return Tier.HIDDEN;
      return !creature ? Tier.THING : crowd.counts[kind] < crowd.size / 10 ? Tier.RARE : Tier.CREATURE;
    };
    const looks = scene.looks.flatMap((look, kind) => {
      const steps = widthOf(look, camera, crowd) / PIXELS_A_STEP;
      const form = [this.#shapes.indexOf(look.shape), tierOf(look, kind), steps, (steps % 1) * 255];
      return [...channels(look.color), 0, ...form];
    });
    const colors = frame.shading?.colors ?? ["#000000"];
    const palette = colors.flatMap((color) => [...channels(color), 0]);
    const uniforms = {
      ...viewOf(camera),
      looks: this.looks.load({ data: new Uint8Array(looks), shape: [scene.looks.length, 2, 4] }),
      palette: this.palette.load({ data: new Uint8Array(palette), shape: [colors.length, 1, 4] }),
      atlas: this.atlas,
      shapes: this.#shapes.length,
      shaded: Number(Boolean(crowd.shades)),
      density: devicePixelRatio,
    };
    for (const tier of [Tier.THING, Tier.CREATURE, Tier.RARE]) {
      this.program.use({ ...uniforms, tier });
      gl.drawArrays(gl.POINTS, 0, crowd.size);
    }
  }
}
