# A torchbearer on a hex map, and a narrator who remembers. Play it: python -m animat.examples.torchlight.game
world:
  seed: 1
  map:
    file: map.tmj
    legend:
      1: {terrain: grass, cost: 1.5, danger: 0}
      2: {terrain: road, cost: 1, danger: 0}
      3: {terrain: forest, cost: 3, danger: 1}
      4: {terrain: marsh, cost: 5, danger: 1}
      5: {terrain: water, blocks_feet: true}
params:
  day: {value: 2400, min: 240, max: 4800, step: 240}

minds:
  player:
    type: keylock
    keys:
      hex:
        fields: {terrain: [grass, road, forest, marsh, water], cost: number, danger: number, x: number, y: number}
      time: {fields: [value]}
      double_cross:
        lasts: forever
        grows: 0.01
        most: 20
        holds: 4
        fields: {faction: [Millers, Fishers], weakness: number}
      wary: {lasts: 120}
    executables:
      keyboard: {sensor: input, makes: [W, A, S, D, E]}
      feet: {sensor: tile, makes: hex}
      clock: {sensor: time, day: $day, makes: time}
      eyes: {sensor: sight, of: Villager, below: 3, makes: villager}
      bad_luck: {sensor: chance, odds: 0.02, makes: unlucky}
      worse_luck: {sensor: chance, odds: 0.004, makes: jinxed}
      trouble:
        router: relay
        when: {any: [jinxed, [unlucky, {key: hex, where: {danger: {above: 0}}}]]}
        of: hex
        makes: encounter
      tell_narrator: {action: give, of: encounter, when: encounter, tandem: true}
      move_circle:
        action: move
        steer: {W: [0, -1], A: [-1, 0], S: [0, 1], D: [1, 0]}
        locks: {WASD: {when: {any: [W, A, S, D]}}}
        tandem: true
      torch: {action: tend_torch, when: time, tandem: true}
      betray: {action: betray, when: [E, villager, {not: wary}], makes: [double_cross, wary]}

  narrator:
    type: keylock
    narrator: true
    keys:
      ambush: {lasts: forever, fields: {faction: [Millers, Fishers], size: number, x: number, y: number}}
    executables:
      # An encounter is a harmless rustle until a grudge has grown more attractive than that.
      rustle: {action: signal, when: encounter, attraction: 5}
      revenge: {action: plot_ambush, when: [encounter, double_cross], takes: double_cross, makes: ambush}
      announce: {action: signal, name: ambush, of: ambush, when: ambush, tandem: true}
      muster: {action: spawn, of: ambush, name: faction, count: size, within: 7, when: ambush, takes: ambush, tandem: true}

templates:
  Player:
    look: {color: white, size: 2.2}
    speed: 0.25
    senses: {sight: 6}
    needs:
      vigor: {decay: 0.0002}
    mind: player
  Narrator: {mind: narrator, look: {color: plum, shape: diamond}}
  Villager: {look: {shape: disk, size: 1.6}}
  Miller: {extends: Villager}
  Fisher: {extends: Villager}
  Gang:
    look: {color: tomato, shape: dart}
    speed: 0.08
    reach: 2.5
    lifespan: 900
    senses: {sight: 20}
    mind:
      type: keylock
      executables:
        eyes: {sensor: sight, of: Player, makes: quarry}
        chase: {action: follow, of: quarry, when: quarry}
  Millers: {extends: Gang}
  Fishers: {extends: Gang}

population:
  You: {template: Player, at: [30, 16]}
  Fate: {template: Narrator}
  Mabel: {template: Miller, at: [38, 16]}
  Finn: {template: Fisher, at: [54, 10]}

ticks: 2400
