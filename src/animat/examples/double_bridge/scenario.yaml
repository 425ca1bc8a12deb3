# Ants cross to food by two branches, and their pheromone settles on the shorter (Goss and others, 1989).
# A tick is a second. The north branch takes 20, and so does the south one, but 40 with the detour.
world:
  seed: 1
  map:
    file: map.txt
    legend:
      N: {nest: true}
      F: {spawn: Food}
      "=": {solid: $detour}

stimuli:
  trail: {type: pheromone, decay: 0}

params:
  detour: true
  unmarked: {value: 20, min: 1, max: 100}  # the pull of a branch with no pheromone
  steepness: {value: 2, min: 0, max: 5}
  leaving: {value: 0.001, min: 0, max: 0.01}  # an ant's chance in a tick, so that about 0.5 a second leave

templates:
  Food: {}
  Ant:
    speed: 1
    senses:
      smells: {trail: 0.5}
    emits:
      trail: {intensity: 1, when: moving}
    traits: {homeward: false, went_north: 0, went_south: 0}
    mind: cross

population:
  colony: {template: Ant, count: 525, at: [1.5, 4.5]}

measure:
  every: 20
  columns:
    north: {sum: went_north, of: Ant}
    south: {sum: went_south, of: Ant}

ticks: 1000
