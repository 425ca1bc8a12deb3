// The terrain. It has a canvas of its own, since it is dear to draw and seldom changes.

import { clear, Program, Texture, viewOf, WHOLE_SCREEN } from "./gl.js";

const PAINT = `
  uniform sampler2D tiles;
  uniform vec3 window;
  uniform vec2 world;
  uniform float scale, ruling;
  in vec2 place;
  out vec4 pixel;

  float hash(vec2 cell) {
    uvec2 bits = uvec2(ivec2(cell)) * uvec2(1597334673u, 3812015801u);
    return float((bits.x ^ bits.y) * 1597334673u >> 8) / 16777216.0;
  }

  float noise(vec2 at) {
    vec2 cell = floor(at), t = smoothstep(0.0, 1.0, fract(at));
    float north = mix(hash(cell), hash(cell + vec2(1, 0)), t.x);
    return mix(north, mix(hash(cell + vec2(0, 1)), hash(cell + 1.0), t.x), t.y) - 0.5;
  }

  vec4 tile(vec2 cell) {
    return texelFetch(tiles, clamp(ivec2(cell), ivec2(0), textureSize(tiles, 0) - 1), 0);
  }

  // The four nearest tiles vote by nearness, which rounds corners. Walls win a tie, as they do for feet.
  vec3 surface(vec2 at, out float wall) {
    vec2 cell = floor(at - 0.5), t = fract(at - 0.5);
    mat4 near = mat4(tile(cell), tile(cell + vec2(1, 0)), tile(cell + vec2(0, 1)), tile(cell + 1.0));
    // Walls keep their corners, since feet and sight stop at them.
    bool walled = near[0].a + near[1].a + near[2].a + near[3].a > 0.0;
    float blur = walled ? clamp(2.0 * window.z / scale, 0.14, 0.5) : 0.5;
    t = mix(clamp((t - 0.5) / (2.0 * blur) + 0.5, 0.0, 1.0), smoothstep(0.5 - blur, 0.5 + blur, t), 0.35);
    vec4 weights = vec4(1.0 - t.x, t.x, 1.0 - t.x, t.x) * vec4(1.0 - t.y, 1.0 - t.y, t.y, t.y);
    vec4 first = near[0], second = near[0];
    float most = 0.0, next = 0.0;
    for (int k = 0; k < 4; k++) {
      vec4 agree = vec4(near[0] == near[k], near[1] == near[k], near[2] == near[k], near[3] == near[k]);
      float votes = dot(weights, agree) + 0.12 * near[k].a;
      if (votes > most) { second = first; next = most; first = near[k]; most = votes; }
      else if (votes > next && near[k] != first) { second = near[k]; next = votes; }
    }
    float lead = most - next, rim = 1.0 - smoothstep(0.0, 0.7, lead);
    vec4 won = mix(second, first, 0.5 + 0.5 * smoothstep(0.0, 0.8 * window.z / scale / blur, lead));
    bool watery = first.b > first.g + 0.1 && first.b > 2.0 * first.r;
    wall = won.a;
    return won.rgb * (1.0 + rim * (watery ? 0.3 : -0.1 - 0.14 * first.a));
  }

  float lines(float spacing) {
    vec2 away = abs(fract(place / spacing + 0.5) - 0.5) * spacing * scale;
    return (1.0 - smoothstep(0.2, 1.0, min(away.x, away.y))) * smoothstep(12.0, 48.0, spacing * scale);
  }

  void main() {
    float corner = min(8.0, 0.4 * scale);
    vec2 beyond = (abs(place - world / 2.0) - world / 2.0) * scale + corner;
    float inside = clamp(corner + 0.5 - length(max(beyond, 0.0)), 0.0, 1.0);
    if (inside == 0.0) discard;

    vec2 at = (place - window.xy) / window.z;
    float wall;
    vec3 color = surface(at, wall);
    float behind = texture(tiles, (at - vec2(0.25, 0.4)) / vec2(textureSize(tiles, 0))).a;
    color *= 1.0 - 0.4 * smoothstep(0.1, 0.8, behind) * (1.0 - wall) + 0.45 * wall * (1.0 - behind);
    color *= 1.0 + 0.11 * noise(place / max(world.x, world.y) * 9.0);
    color *= 1.0 + 0.06 * noise(place * 0.4) * smoothstep(1.0, 4.0, scale);
    color += (0.016 * lines(ruling) + 0.02 * lines(10.0 * ruling)) * (1.0 - wall);
    pixel = vec4(color, 1.0) * inside;
  }`;

export class Ground {
  #drawn = [];

  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, WHOLE_SCREEN, PAINT);
    this.tiles = new Texture(gl);
  }

  draw(camera, grid) {
    const { gl } = this;
    const view = viewOf(camera);
    const drawn = [grid, JSON.stringify(view), gl.drawingBufferWidth, gl.drawingBufferHeight];
    if (!grid || drawn.every((each, at) => each === this.#drawn[at])) return;
    this.#drawn = drawn;
    const ruling = 10 ** Math.max(Math.ceil(Math.log10(12 / camera.scale)), 0);
    clear(gl);
    this.program.use({ ...view, ruling, window: grid.window, tiles: this.tiles.load(grid) });
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
}
