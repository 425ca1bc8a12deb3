# Six hungry fish share out two feeders, one five times as rich as the other (Milinski, 1979).
world: {size: [43, 20], seed: 1, tick_seconds: 0.1}

params:
  west_every: {value: 20, min: 5, max: 200}  # ticks between one prey and the next
  east_every: {value: 100, min: 5, max: 200}
  memory: {value: 600, min: 10, max: 2000, step: 10}  # ticks over which a fish averages its luck

templates:
  Feeder:
    food: {value: 0.01, portions: 3}
  Fish:
    speed: 1
    reach: 3
    senses: {sight: 50}
    needs:
      sustenance: {value: 0.2, decay: 0.001, fatal: false}
    # The prey a tick that it expects at each end. Both start high, so that it tries both.
    traits: {west_pays: 0.05, east_pays: 0.05, fullness: 1}
    mind:
      type: deliberative
      beliefs:
        - {about: Feeder, that: edible}
      options: {sustenance: haunts}
      weights: {risk: 0, time: 0.1, other_needs: 0}  # with no cost in time, it shuttles without eating

population:
  West: {template: Feeder, at: [4, 10], traits: {regrow: $west_every}}
  East: {template: Feeder, at: [39, 10], traits: {regrow: $east_every}}
  shoal: {template: Fish, count: 6}

phases:
  - {who: Fish, mind: keep_score}

measure:
  every: 37  # out of step with the feeders, or it would always catch the same moment of their cycle
  columns:
    rich: {count: Fish, where: {x: {below: 21.5}}}
    poor: {count: Fish, where: {x: {at_least: 21.5}}}

ticks: 18000
