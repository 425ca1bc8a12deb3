# Sheep graze, wolves hunt and grass regrows on a grid, and the three rise and fall in turn.
world: {size: [100, 100], seed: 1}

params:
  regrowth: {value: 10, min: 1, max: 100}
  grass_gain: {value: 5, min: 0, max: 50}
  sheep_gain: {value: 13, min: 0, max: 100}

layers:
  grown_at: {uniform: [0, $regrowth], share: 0.5}

templates:
  Sheep:
    traits: {energy: {uniform: [1, 10]}, fertility: 0.4}
  Wolf:
    look: {color: tomato, shape: dart, size: 2}
    senses: {sight: 0.75}  # its own tile and no other
    traits: {energy: {uniform: [1, 26]}, fertility: 0.2}

population:
  flock: {template: Sheep, count: 1000}
  pack: {template: Wolf, count: 500}

phases:
  - {who: [Sheep, Wolf], mind: roam}
  - {who: Sheep, mind: feed}
  - {who: Wolf, mind: hunt}
  - {who: Wolf, mind: breed_or_starve}

ticks: 100
