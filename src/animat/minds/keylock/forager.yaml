# keylock_forager, for any scenario with a template `Food`.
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
