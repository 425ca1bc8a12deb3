# Thieves crack a museum's safes. Guards patrol, hear, chase, lose, search, shout, and carry them to a cell.
world:
  seed: 1
  map:
    file: map.txt
    legend:
      ".": {terrain: street}
      _: {terrain: floor}
      "#": {terrain: wall, solid: true}
      g: {door: guardroom}
      C: {terrain: floor, spawn: Cell}
      S: {terrain: floor, spawn: Safe}
      V: {terrain: street, spawn: Van, name: van}
doors:
  door: {takes: 3, shuts_after: 15, lets_through: [sound]}
  guardroom: {takes: 3, shuts_after: 5}
stimuli: {footsteps: sound, shout: sound}
params:
  round: [[10, 6], [22, 2], [38, 2], [38, 9], [24, 11], [38, 20], [20, 19], [6, 18], [10, 14], [14, 9]]
  cell: [39, 13.5]

templates:
  Safe: {provides: {portions: 4}, look: {color: gold, shape: square}}
  Jewel: {bulk: 1, look: {color: gold, shape: diamond, size: 0.4}}
  Cell: {capacity: 100, look: {color: black, shape: square, size: 1.5}}
  Van: {capacity: 12, look: {color: dimgray, shape: square, size: 1.5}}

  Thief:
    look: {color: crimson}
    speed: 0.42
    capacity: 2
    bulk: 10
    opens: [door]
    senses: {sight: 10}
    gossip: {within: 5, every: 5}
    emits:
      footsteps: {intensity: 7, when: moving, every: 8}
    mind:
      type: deliberative
      beliefs:
        - {about: Guard, that: dangerous}
      actions:
        crack: {at: Safe, gives: Jewel, takes: 25}
      jobs:
        loot: {keep: {Jewel: 12}, in: van}

  Guard:
    look: {color: royalblue}
    speed: 0.3
    capacity: 10
    opens: true
    ground: {never: street}
    senses: {sight: 9, cone: 150, hears: {footsteps: 1, shout: 1}}
    gossip: {within: 8, every: 5, trust: 1}
    traits: {stop: {type: int, value: 0}, stride: {type: int, value: 1}}
    mind:
      type: deliberative
      idle: patrol
      beliefs:
        - {about: Thief, that: interesting}
        - {about: footsteps, that: interesting, strength: 0.5}
        - {about: shout, that: interesting}
      goals: {chase: sees_intruder, escort: has_prisoner}
      options: {chase: run_after, escort: go_to_cell}

phases:
  - {who: Guard, mind: use_hands_and_voice}

population:
  Gus: {template: Guard, at: [14, 9]}
  Hal: {template: Guard, at: [38, 2], traits: {stop: 1, stride: 9}}
  Ida: {template: Guard, at: [20, 19], traits: {stop: 7, stride: 3}}
  Tam: {template: Thief, at: [3, 24]}
  Uma: {template: Thief, at: [30, 24]}
  Vic: {template: Thief, at: [2, 5]}

ticks: 2000
