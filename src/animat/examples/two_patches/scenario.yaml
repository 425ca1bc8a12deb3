# Thirty deliberative grazers spread over two patches, one with five times the plants of the other.
world: {size: [43, 20], seed: 1}

params:
  # At this rate of hunger, the herd needs about what the plants can yield.
  appetite: {value: 0.0048, min: 0, max: 0.02}

templates:
  Plant:
    food: {value: 0.29, portions: 2, regrow: 50, diminishing: true}  # so grazers learn how places pay
  Grazer:
    speed: 1
    senses: {sight: 9.5}
    needs:
      sustenance: {value: 0.4, decay: $appetite, trigger: 0.8, fatal: false}  # so the counts come of choices alone
    mind:
      type: deliberative
      beliefs:
        - {about: Plant, that: edible}

population:
  rich: {template: Plant, count: 30, within: [[2, 6], [10, 14]]}
  poor: {template: Plant, count: 6, within: [[33, 6], [41, 14]]}
  herd: {template: Grazer, count: 30}

measure:
  every: 17
  columns:
    rich: {count: Grazer, where: {x: {below: 14}}}
    poor: {count: Grazer, where: {x: {above: 29}}}

ticks: 2000
