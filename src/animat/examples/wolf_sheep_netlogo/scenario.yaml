# Wolves, sheep and grass by the rules and default settings of NetLogo's model (Wilensky, 1997).
world: {size: [51, 51], wrap: true, seed: 1}

params:
  regrowth: {value: 30, min: 1, max: 100}
  grass_gain: {value: 4, min: 0, max: 50}
  sheep_gain: {value: 20, min: 0, max: 100}
  unlimited_grass: false

layers:
  bare_until: {uniform: [1, $regrowth], share: 0.5}

templates:
  Animal:
    speed: 1
    traits: {course: {uniform: [0, 360]}}
  Sheep:
    extends: Animal
    traits: {energy: {uniform: [0, 8]}, fertility: 0.04}
  Wolf:
    extends: Animal
    senses: {sight: 1.5}  # all of its own tile, from any corner
    traits: {energy: {uniform: [0, 40]}, fertility: 0.05, fed_at: 0}

population:
  flock: {template: Sheep, count: 100}
  pack: {template: Wolf, count: 50}

# The sheep have their whole turn before the wolves hunt, so a lamb can be eaten on the tick of its birth.
phases:
  - {who: Animal, mind: amble}
  - {who: Sheep, mind: crop}
  - {who: Sheep, mind: leave_parent}
  - {who: Wolf, mind: prowl}
  - {who: Wolf, mind: live_or_die}
  - {who: Wolf, mind: leave_parent}

stop:
  - {extinct: Animal}
  - {count: Sheep, above: 30000}

ticks: 2000
