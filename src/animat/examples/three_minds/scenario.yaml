# A deliberative, a subsumption and a key-lock mind forage side by side in identical bodies.
world: {size: [150, 150], wrap: true, seed: 1}

# Any scenario with a template `Food` can use these three by name.
minds:
  deliberative_forager:
    type: deliberative
    idle: wander
    beliefs:
      - {about: Food, that: edible}

  subsumption_forager:
    type: subsumption
    layers:
      wander:
        modules:
          wander: {run: Wander, every: 600}
          move: MoveAction
        wires:
          - {from: wander, to: move}
      gather:
        modules:
          eyes: {run: Nearest, of: Food}
          pick_up: PickUp
          nose: Eatable
          put_down: PutDown
        wires:
          - {from: eyes.thing, to: pick_up}
          - {from: pick_up, suppress: move}
          - {from: nose.junk, to: put_down}
      eat:
        modules:
          eaten: Eaten
          feelings: {run: Feelings, below: 0.5, until: 0.5}
          eat: Eat
        wires:
          - {from: eaten, to: feelings}
          - {from: feelings, to: eat.hungry}
          - {from: nose.food, to: eat.food}

  keylock_forager:
    type: keylock
    keys:
      larder: {lasts: 600, attraction: 2, half_life: 300}
    executables:
      belly: {sensor: need, of: sustenance, makes: hungry}
      eyes: {sensor: sight, of: Food, makes: food}
      remember: {router: relay, when: food, of: food, makes: larder}
      eat: {action: eat, of: food, when: [hungry, food], attraction: 5}
      go_back: {action: go_to, of: larder, within: 2, when: [hungry, larder], takes: larder}
      roam: {action: wander}

templates:
  Food:
    bulk: 1
    food: {value: 0.3, regrow: 400}
  Forager:
    speed: 0.5
    capacity: 1
    senses: {sight: 5}
    needs:
      sustenance: {value: {uniform: [0.6, 0.9]}, decay: 0.002, trigger: 0.5}
  Deliberative: {extends: Forager, mind: deliberative_forager}
  Subsumption: {extends: Forager, mind: subsumption_forager}
  KeyLock: {extends: Forager, mind: keylock_forager}

population:
  food: {template: Food, count: 400}
  deliberative: {template: Deliberative, count: 50}
  subsumption: {template: Subsumption, count: 50}
  keylock: {template: KeyLock, count: 50}

ticks: 3000
