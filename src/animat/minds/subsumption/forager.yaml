# subsumption_forager, for any scenario with a template `Food`.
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
