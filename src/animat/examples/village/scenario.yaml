# Four hundred key-lock villagers sleep, work and mingle by the clock, and a rumor spreads among them.
world: {size: [120, 120], seed: 1}
params:
  day: {value: 480, min: 120, max: 2400, step: 120}

minds:
  villager:
    type: keylock
    keys:
      rumor: {lasts: forever, attraction: 6, half_life: 1000, fields: {about: [miller, mayor]}}
      arrived: {lasts: 100}
    executables:
      night: {sensor: time, day: $day, between: [22, 6], makes: night}
      workday: {sensor: time, day: $day, between: [7, 16], makes: workday}
      evening: {sensor: time, day: $day, between: [17, 21], makes: evening}
      home: {sensor: trait, of: home, makes: home}
      field: {sensor: trait, of: field, makes: field}
      eyes: {sensor: sight, of: Villager, makes: neighbor}
      whim: {sensor: chance, odds: 0.03, makes: chatty}

      # Only a rumor that is still fresh is worth passing on.
      gossip:
        action: copy
        of: rumor
        to: neighbor
        tandem: true
        when: [chatty, neighbor, {not: night}, {key: rumor, where: {attraction: {above: 1}}}]

      sleep: {goal: [go_home, doze], when: night, attraction: 5}
      go_home: {action: go_to, of: home}
      doze: {action: wait, ticks: 20}
      work: {goal: [go_to_field, toil], when: workday, attraction: 3}
      go_to_field: {action: go_to, of: field}
      toil: {action: wait, ticks: 30}
      go_to_square: {action: go_to, at: [60, 60], within: 15, when: evening, attraction: 2, makes: arrived}
      mingle: {action: wander, when: [evening, arrived], attraction: 3}
      potter: {action: wander}

templates:
  Villager:
    speed: 0.8
    senses: {sight: 2}
    traits:
      home: [{uniform: [30, 90]}, {uniform: [30, 90]}]
      field: [{uniform: [5, 115]}, {uniform: [5, 115]}]
    mind: villager

population:
  Ann: {template: Villager, at: [60, 60]}
  Bob: {template: Villager, at: [40, 40]}
  folk: {template: Villager, count: 398, within: [[30, 30], [90, 90]]}

timeline:
  - {tick: 150, who: Ann, add_key: rumor, payload: {about: miller}}

ticks: 2400
