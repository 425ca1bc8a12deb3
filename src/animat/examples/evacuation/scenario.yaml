# A thousand people leave a hall by four doors, or by two (test 9 of the RiMEA guideline).
# A tile is a meter, and a tick is a tenth of a second. The hall is 30 by 20, and each door is 1 wide.
world:
  seed: 1
  tick_seconds: 0.1
  map:
    file: map.txt
    legend:
      n: {solid: $north_locked}

params:
  north_locked: false

templates:
  Person:
    radius: 0.2
    speed: {uniform: [0.118, 0.15]}  # 1.34 m/s on average
    mind: evacuate

population:
  people: {template: Person, count: 1000, within: [[1.2, 4.2], [30.8, 23.8]]}

stop:
  - {extinct: Person}

ticks: 5000
