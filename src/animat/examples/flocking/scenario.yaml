# Birds on a torus steer by their neighbors: toward them, away from the closest, and along with them.
world: {size: [150, 150], wrap: true, seed: 1}

params:
  cohesion: {value: 0.03, min: 0, max: 0.2}
  separation: {value: 0.015, min: 0, max: 0.2}
  matching: {value: 0.05, min: 0, max: 0.2}
  too_close: {value: 1, min: 0, max: 15}

templates:
  Bird:
    look: {shape: dart}
    speed: 1
    senses: {sight: 15}
    traits:
      course: [{uniform: [-1, 1]}, {uniform: [-1, 1]}]
    mind: flock

population:
  birds: {template: Bird, count: 400}

ticks: 100
