# Particles take their neighbors' mean direction, and move as one if noise is low (Vicsek and others, 1995).
world: {size: [10, 10], wrap: true, seed: 1}

params:
  noise: {value: 60, min: 0, max: 360}  # the error's width in degrees; at 360, neighbors don't matter

templates:
  Particle:
    speed: 0.03
    senses: {sight: 1}
    traits: {angle: {uniform: [0, 360]}}
    mind: align

population:
  particles: {template: Particle, count: 400}

measure:
  every: 10
  columns:
    order: {function: order}

ticks: 1000
