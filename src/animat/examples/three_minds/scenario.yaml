# A deliberative, a subsumption and a key-lock mind forage side by side in identical bodies.
# They are the stock minds, which any scenario with a template `Food` can name.
world: {size: [150, 150], wrap: true, seed: 1}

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
