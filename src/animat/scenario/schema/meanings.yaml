# What editors and the manual say of each key whose field has no description, by the name of its Spec.
Scenario:
  about this: A world, the kinds of thing in it and who is there at the start.
  description: Any text.
  world: Its size or map, and its seed.
  params: Values that `$name` stands for anywhere else, and that behaviors read. A number may declare its range.
  qualities: Words of your own that beliefs may claim.
  stimuli: Sounds, scents and pheromones, by name.
  layers: How each layer of tiles starts, by name.
  templates: The kinds of thing, by name.
  population: Who is there at the start. Ids are given in this order.
  phases: The order in which templates think and act within a tick.
  timeline: Commands, each with its `tick`.
  ticks: The tick at which a run ends.
WorldSpec:
  size: Width and height, in tiles. Without it or a map, the world has no space.
  map: A map, which gives the size, the terrain and more entities.
  wrap: Join opposite edges, to make a torus.
  seed: What every random draw derives from.
  tick_seconds: How long a tick lasts.
Template:
  about this: A kind of thing.
  extends: The template to inherit from.
  speed: The longest step.
  reach: How close it must be to eat or handle something.
  lifespan: Ticks until it dies of old age; 0 is never.
  capacity: How much bulk it can hold.
  bulk: The room that it takes when held. With none, it can't be picked up.
  senses: What it sees, hears and smells.
  emits: The stimuli that it gives off, by name.
  needs: Its needs, by name.
  food: What eating it does.
  provides: What using it does for any need.
  reproduction: When it has a child.
  mutation: By trait, the standard deviation of a child from its parent.
  traits: State of your own, by name.
  mind: A mind, or the name of a behavior, a type of mind or an entry of `minds`.
Senses:
  sight: How far it sees; 0 is blind.
  cone: The full angle that it sees, around its heading.
  hears: For each sound, the faintest that it notices.
  smells: For each scent or pheromone, the faintest that it notices.
Need:
  about this: A level from 1, met, down to 0.
  value: At the start.
  decay: Lost each tick; negative recovers.
  trigger: At or below this, it wants the need met.
  critical: At or below this, the need is urgent.
  fatal: At 0 it kills. By default only `sustenance` does.
  seeks: What a thing must be believed to be for a mind to try it for this need.
Provision:
  need: The need that it meets; none for a thing that is only worked at.
  value: What one portion adds; negative harms.
  portions: How many it has; 0 never runs out.
  regrow: Ticks for each portion to come back; 0 is never.
  takes: Ticks that a portion takes.
Reproduction:
  every: Ticks between children, give or take half; 0 is never.
  above: The sustenance that it needs for one.
  cost: The sustenance that one takes.
Channel:
  type: How it travels.
  decay: What a sound loses for each tile and then each tick, or a deposit of scent or pheromone each tick.
  half_life: Ticks in which it fades by half.
  diffusivity: How fast it spreads.
  floor: Below this it is gone.
  speed: Tiles that a sound travels in a tick.
  of: The template that it is a sign of.
Emission:
  intensity: How strong it is at its source.
  when: On which occasions.
  every: Ticks between emissions that are made always or when moving.
AnyMind:
  type: The kind of mind.
  beliefs: What it believes from birth.
  memory: How much it remembers, and for how long.
  attention: How many things it attends to at once.
BeliefSpec:
  about: A template, a stimulus, an entity's name or `self`.
  that: The quality that it is believed to have.
  of: For a belief about `self`, the template that it concerns.
  strength: How much so.
  confidence: How sure it is.
Tale:
  about: A template, a stimulus, an entity or `self`.
  that: The quality that it is said to have.
  of: For a belief about `self`, the template that it concerns.
  strength: How much so.
  confidence: How sure the listener is to be.
MemorySpec:
  size: How many things it remembers.
  fade: Ticks until it forgets one.
  lessons: Room for beliefs that it learns or is told.
BehaviorMind:
  run: The behavior that it runs.
Placement:
  count: How many to scatter. With none, it is a single entity.
  at: A place; by default, random free ground.
  places: A place for each of `count`.
  within: The region to scatter over.
  one_per_tile: At the centers of tiles where nothing stands yet.
  facing: In degrees; 0 is east and 90 is south. By default at random, or east if it has a place of its own.
  traits: Values for any traits or needs.
Group:
  about this: An entry of the population. One without `count` is named by its key.
  template: What it is.
PhaseSpec:
  who: The templates that think and act in it.
  mind: The behavior that they run, in place of their own minds.
  name: What to call it.
Spawn: {spawn: The template to add entities of., name: The name of a single one.}
Signal: {signal: The name of an event to send subscribers., data: Anything to send with it.}
SetTile: {set_tile: The tile to change., to: "Its new values, by layer."}
Emit: {emit: The stimulus to give off., at: Where., intensity: How strongly.}
Order: {who: An entity's name or id.}
Place: {place: Put it there.}
Face: {face: Turn it to this many degrees.}
GoTo: {go_to: Order it to walk there.}
Follow: {follow: Order it to follow this entity.}
Eat: {eat: Order it to eat this entity.}
PutIn: {put_in: Put it in this container.}
Wait: {wait: Order it to stand for this many ticks.}
Stop: {stop: Interrupt its action.}
Remove: {remove: Take it out of the world.}
Set: {set: New values for its traits or needs.}
Tell: {tell: Give it this belief.}
Intend: {intend: "What a player's creature is to do: one action, or several in order."}
IntendedAction: {action: A built-in action or one of your own.}
TakeOver: {take_over: Rest its mind and let it take intentions.}
HandBack: {hand_back: Give it back to its own mind.}
TurnOrder: {turn_order: "Those who go next, in order."}
