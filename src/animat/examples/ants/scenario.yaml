# Ants lay pheromone trails from three piles of food to their nest, and empty the nearest pile first.
world: {size: [80, 80], seed: 1}

stimuli:
  trail: {type: pheromone, half_life: 12, diffusivity: 0.15, floor: 0.001}

params:
  nest_x: 40.5
  nest_y: 40.5
  wobble: {value: 35, min: 0, max: 180}

templates:
  Nest:
    look: {color: peru, shape: disk, size: 4}
    traits: {crumbs: 0}
  Pile:
    look: {color: gold, shape: bush, size: 3.5}
    traits: {crumbs: 300}
  Ant:
    speed: 1
    senses:
      sight: 3
      smells: {trail: 0.1}
    traits: {laden: false}
    mind: forage

population:
  Home: {template: Nest, at: [$nest_x, $nest_y]}
  Near: {template: Pile, at: [52.5, 40.5]}
  Middle: {template: Pile, at: [25.5, 58.5]}
  Far: {template: Pile, at: [15.5, 13.5]}
  colony: {template: Ant, count: 70, at: [$nest_x, $nest_y]}

ticks: 2000
