# Herbivores graze, drink and breed among rocks and ponds, and flee the wolves that they see, smell or hear of.
world:
  seed: 1
  map:
    file: map.txt
    legend:
      ".": {terrain: grass, draft: 0.3, draft_direction: east}
      "~": {terrain: water, draft: 0.3, draft_direction: east, cost: 3}
      o: {terrain: water, draft: 0.3, draft_direction: east, spawn: Shallows}
      "#": {terrain: rock, solid: true}

stimuli:
  musk: {type: scent, half_life: 10, floor: 0.001}
  alarm: sound

templates:
  Berries:
    food: {value: 0.35, regrow: 300}
  Shallows:
    provides: {need: thirst, value: 1}

  Herbivore:
    speed: 0.5
    lifespan: {uniform: [3000, 5000]}
    food: {value: 0.15}
    senses:
      sight: 7
      hears: {alarm: 1}
      smells: {musk: {uniform: [0.06, 0.2]}}
    emits:
      alarm: {intensity: 8, when: fleeing}
    needs:
      sustenance: {value: {uniform: [0.35, 0.6]}, decay: 0.001, trigger: 0.7}
      thirst: {value: {uniform: [0.6, 1]}, decay: 0.0008, fatal: true}
    reproduction: {every: 150, above: 0.65, cost: 0.25}  # quick, so the herd recovers while wolves are still many
    mind:
      type: deliberative
      idle: wander
      memory: {size: 16}
      beliefs:
        - {about: Berries, that: edible, strength: 0.7, confidence: 0.6}
        - {about: Shallows, that: drinkable}
        - {about: Wolf, that: dangerous, strength: 0.8, confidence: 0.7}  # and so is its musk
        - {about: alarm, that: dangerous, strength: 0.5, confidence: 0.6}

  Wolf:
    speed: 0.55
    lifespan: {uniform: [3000, 8000]}
    senses: {sight: 3}  # it has to stumble on its prey, so it eats in step with the herd's size
    emits: {musk: 1}
    needs:
      sustenance: {value: {uniform: [0.4, 0.8]}, decay: 0.0009, trigger: 0.9}
      thirst: {value: {uniform: [0.6, 1]}, decay: 0.0003, fatal: true}
    reproduction: {every: 1600, above: 0.7, cost: 0.3}  # slow, so the pack doesn't far outgrow the herd
    mind:
      type: deliberative
      idle: wander
      memory: {size: 16}
      beliefs:
        - {about: Herbivore, that: edible, strength: 0.9, confidence: 0.9}
        - {about: Shallows, that: drinkable}

population:
  bushes: {template: Berries, count: 160, one_per_tile: true}
  herd: {template: Herbivore, count: 150}
  pack: {template: Wolf, count: 16}
  Clover: {template: Herbivore, at: [30, 30]}
  Ash: {template: Wolf, at: [10, 28]}

ticks: 3000
