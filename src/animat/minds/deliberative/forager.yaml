# deliberative_forager, for any scenario with a template `Food`.
type: deliberative
idle: wander
beliefs:
  - {about: Food, that: edible}
