# Fifty colonists haul, cook and sleep in their own beds by plans of their own, gossip, and weather a raid.
world:
  seed: 1
  map:
    file: map.txt
    legend:
      ".": {terrain: grass}
      _: {terrain: floor}
      "#": {terrain: wall, solid: true}
      B: {terrain: floor, spawn: Bed}
      S: {terrain: floor, spawn: Stove}
      P: {terrain: floor, spawn: Pantry, name: pantry}
      W: {terrain: grass, spawn: Woodpile, name: woodpile}
      C: {terrain: grass, spawn: Cellar, name: cellar}
      T: {terrain: grass, spawn: Tree}
      p: {terrain: grass, spawn: PotatoPlant}

templates:
  Tree: {provides: {portions: 3, regrow: 500}, look: {color: forestgreen, shape: bush}}
  PotatoPlant: {provides: {portions: 2, regrow: 350}, look: {color: yellowgreen, shape: bush, size: 0.7}}
  Stove: {provides: {users: 1}, look: {color: firebrick, shape: square}}
  Bed: {look: {color: steelblue, shape: square}}
  Woodpile: {capacity: 40, look: {color: saddlebrown, shape: square}}
  Cellar: {capacity: 40, look: {color: tan, shape: square}}
  Pantry: {capacity: 30, look: {color: orange, shape: square}}

  Wood: {bulk: 1, look: {color: saddlebrown, shape: diamond, size: 0.4}}
  Potato: {bulk: 1, food: {value: 0.08, takes: 5}, look: {color: tan, shape: disk, size: 0.4}}
  Meal: {bulk: 1, food: {value: 0.6, takes: 10}, look: {color: orange, shape: disk, size: 0.4}}

  Colonist:
    speed: 0.5
    capacity: 6
    senses: {sight: 12}
    gossip: true
    needs:
      sustenance: {value: {uniform: [0.5, 1]}, decay: 0.001}
      fatigue: {value: {uniform: [0.4, 1]}, decay: 0.0006, trigger: 0.3}
      health: {decay: -0.0005, trigger: 0.1, fatal: true}
    mind:
      type: deliberative
      idle: wander
      owns: Bed
      beliefs:
        - {about: pantry, that: ours}
      actions:
        chop: {at: Tree, gives: {Wood: 2}, takes: 25}
        dig: {at: PotatoPlant, gives: {Potato: 2}, takes: 12}
        cook: {at: Stove, uses: {Wood: 1, Potato: 2}, gives: Meal, takes: 20}
        sleep: {at: Bed, gives: {fatigue: 1}, takes: 200}
      jobs:
        firewood: {keep: {Wood: 20}, in: woodpile}
        harvest: {keep: {Potato: 30}, in: cellar}
        meals: {keep: {Meal: 24}, in: pantry, priority: 0.4}

  # The colonists are born knowing nothing of raiders.
  Wagon: {capacity: 30, look: {color: black, shape: square}}
  Raider:
    look: {color: crimson}
    speed: 0.45
    capacity: 3
    senses: {sight: 12}
    mind:
      type: deliberative
      jobs:
        plunder: {keep: {Meal: 30}, in: wagon}
      goals: {retreat: raid_is_over}
      options: {retreat: go_to_wagon}

phases:
  - {who: Raider, mind: lash_out}

timeline:
  - {tick: 1200, spawn: Raider, name: Grim, at: [20, 39]}
  - {tick: 1200, spawn: Raider, name: Hask, at: [22, 39]}
  - {tick: 1200, spawn: Raider, name: Skar, at: [24, 39]}
  - {tick: 1200, who: Grim, go_to: [26, 22]}
  - {tick: 1200, who: Hask, go_to: [26, 22]}
  - {tick: 1200, who: Skar, go_to: [26, 22]}
  - {tick: 1520, who: Grim, remove: true}
  - {tick: 1520, who: Hask, remove: true}
  - {tick: 1520, who: Skar, remove: true}

population:
  wagon: {template: Wagon, at: [22, 39]}
  Ada: {template: Colonist, at: [30, 16]}
  colonists: {template: Colonist, count: 49, within: [[17, 14], [44, 18]]}

ticks: 3000
