"""One small world with phases of every sort, links, arrays, bodies, doors, plans, a tree and plugins.

The state machine, the fuzzers and the kept files share it, so that its behaviors compile once.
"""

import copy
import sys

import yaml

import animat

SIDE = 14
SCENARIO = yaml.safe_load("""
world:
  map: |
    ..............
    ..............
    ..............
    ......#.......
    ......#.......
    ......+.......
    ......#.......
    ......#.......
    ..............
    ..............
    ..............
    ..............
    ..............
    ..............
params: {greed: 0.5, stalls: 4}
doors: {door: {takes: 2, shuts_after: 5}}
layers: {mud: {uniform: [0, 1]}}
stimuli: {cry: sound}
globals:
  deals: {type: int, value: 0, min: 0}
  prices: {type: array, shape: [2, 3], uniform: [1, 2]}
links:
  owes: {directed: true, traits: {amount: 1}}
  knows: {network: {type: ring, among: Trader, degree: 2}}
templates:
  Trader:
    exclusive: true
    speed: 1
    traits:
      coins: {type: int, value: 3, min: 0}
      wares: {type: array, shape: [3], uniform: [0, 1]}
  Walker:
    speed: 0.3
    radius: 0.25
    turn_rate: 60
    opens: true
    senses: {sight: 5, cone: 200}
    mind: stroll
  Cook:
    speed: 1
    capacity: 3
    opens: true
    gossip: {every: 3}
    senses: {sight: 9}
    needs: {sustenance: {value: {uniform: [0.3, 0.6]}, decay: 0.005}}
    mind:
      type: deliberative
      beliefs: [{about: Guard, that: dangerous, strength: 0.3}]
      actions:
        dig: {at: Field, gives: Potato, takes: 2}
        boil: {at: Stove, uses: Potato, gives: Stew, takes: 3}
      jobs: {store: {keep: {Potato: 2}, in: Crate}}
  Guard:
    speed: 0.6
    senses: {sight: 4, hears: {cry: 1}}
    mind:
      type: tree
      blackboard: {laps: 0}
      subtrees: {visit: [{go_to: goal}, {add: trips}]}
      root:
        selector:
          - if: {see: Walker, within: 2, into: suspect}
            do:
              cooldown: {ticks: 4}
              do: [{emit: cry, intensity: 5}, {timeout: {ticks: 3}, do: {follow: suspect}}]
          - sequence:
              - visit: {goal: [2, 11], trips: laps}
              - wait: {ticks: 2}
              - visit: {goal: [11, 11], trips: laps}
  Field: {provides: {portions: 3, regrow: 10}}
  Stove: {provides: {users: 1}}
  Crate: {capacity: 5}
  Potato: {bulk: 1}
  Stew: {bulk: 1, food: {value: 0.4}}
population:
  traders: {template: Trader, count: $stalls}
  walkers: {template: Walker, count: 5}
  cooks: {template: Cook, count: 3, within: [[7, 0], [13, 6]]}
  guard: {template: Guard, at: [3, 11]}
  field: {template: Field, at: [9, 1]}
  stove: {template: Stove, at: [12, 4]}
  crate: {template: Crate, at: [4, 5]}
phases:
  - {who: Trader, mind: haggle, order: random}
  - {tiles: dry}
  - {world: tally}
measure: {columns: {deals: {global: deals}, debts: {links: owes}, mud: {mean: mud, of: tiles}}}
timeline:
  - {tick: 21, globals: {deals: 0}}
  - {tick: 22, open_door: door}
  - {tick: 23, params: {greed: 0.25}}
""")
# What it gains from the two plugins of the manual.
WITH_PLUGINS = yaml.safe_load("""
Hare:
  speed: 0.5
  temperature: {loss: 0.05}
  mind:
    type: machine
    states: {roam: {run: roam, then: huddle}, huddle: {run: huddle, then: roam, ticks: 3}}
""")


@animat.behavior
def haggle(me):
    """Moves coins and never makes any, so their sum changes only with those who come and go."""
    if me.tiles_around():
        me.step_to(me.choice(me.tiles_around()))
    other = me.choice(me.all("Trader"))
    if other != me and me.traits.coins > 0 and me.random() < me.params.greed:
        me.traits.coins -= 1
        other.traits.coins += 1
        other.traits.wares[me.randint(0, 2)] += me.globals.prices[0, 1]
        other.link("owes", me).traits.amount += 1
        me.globals.deals += 1
    for link in me.links("owes"):
        if link.traits.amount > 2:
            me.unlink("owes", link.other)
    if me.traits.coins == 0 and me.random() < 0.05:
        me.die()
    elif len(me.all("Trader")) < 6 and me.random() < 0.05:
        child = me.reproduce()
        if child is not None:
            child.traits.coins = 0


@animat.behavior
def stroll(me):
    if not me.busy:
        me.go_to(me.random_tile().center, within=1)


@animat.behavior
def dry(tile):
    tile.layers.mud *= 0.9


@animat.behavior
def tally(world):
    world.globals.prices[1, 2] = len(world.all("Trader"))
    world.diffuse("mud", 0.5)


def scenario(plugins=False):
    """With `plugins`, the manual's must have been registered."""
    whole = copy.deepcopy(SCENARIO)
    if plugins:
        whole["templates"] |= copy.deepcopy(WITH_PLUGINS)
        whole["population"]["hares"] = {"template": "Hare", "count": 2}
        whole["timeline"].append({"tick": 22, "weather": "frost", "air": -5})
    return whole


def behaviors(compiled=True):
    """Uncompiled, they cost nothing to fit to a scenario that has changed."""
    found = [haggle, stroll, dry, tally]
    if hares := sys.modules.get("hares"):
        found += [hares.roam, hares.huddle]
    return found if compiled else [animat.behavior(compiled=False)(each.function) for each in found]


def fair(plugins=False):
    """In the middle of deals, walks, plans and a branch of the tree."""
    world = animat.load(scenario(plugins), behaviors=behaviors(), threads=1)
    world.step(20)
    return world
