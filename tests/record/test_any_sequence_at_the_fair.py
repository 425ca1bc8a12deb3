"""Random calls and patches on a world of ordered phases, links, arrays, bodies, plans, a tree and plugins."""

import fair
import networkx as nx
import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule, run_state_machine_as_test
from twins import SETTINGS, Twins, picks, places_about

from animat import AnimatError

CREATURES = ("Trader", "Walker", "Cook", "Guard", "Hare")
CHANGES = {
    "description": "the same",
    "templates.Walker.radius": 0.4,
    "templates.Walker.turn_rate": 10,
    "templates.Walker.opens": False,
    "templates.Trader.traits.wares": {"type": "array", "shape": [2, 2]},
    "links.owes.traits.amount": 2,
    "templates.Cook.mind.memory": {"size": 2},
    "templates.Cook.mind.actions.boil.takes": 1,
    "templates.Cook.mind.actions.dig": None,
    "templates.Cook.mind.jobs": None,
    "templates.Cook.gossip": False,
    "templates.Guard.mind.root": {"sequence": [{"wait": {"ticks": 2}}, {"go_to": [1, 1]}]},
    "templates.Guard.mind.blackboard.laps": True,
    "templates.Hare.mind.states.huddle.ticks": 1,
    "templates.Hare.temperature.loss": 0.5,
    "templates.Aardvark": {"speed": 1},
    "links.knows": None,
    "links.knows.directed": True,
    "links.admires": {"directed": True},
    "doors.door.takes": 9,
    "doors.gate": {"at": [2, 2]},
    "globals.prices": {"type": "array", "shape": [3, 3]},
    "world.size": [20, 20],
}

places = places_about(fair.SIDE)
numbers = st.floats(-2, 30) | st.sampled_from([np.nan, np.inf, 1e300, None, "x", True])
arrays = st.builds(np.full, st.sampled_from([(), 3, 3, 2, (2, 3), (2, 3), (3, 1), 0]), numbers)
kinds = st.sampled_from(["owes", "knows", "hates"])


class Fair(Twins):
    @initialize(seed=st.integers(0, 99), wrap=st.booleans(), every=st.integers(1, 20))
    def found(self, seed, wrap, every):
        scenario = fair.scenario(plugins=True)
        scenario["world"]["wrap"] = wrap
        self.begin(scenario, seed, every)
        self.coins = self.count_coins()

    def count_coins(self):
        return self.world.values("Trader", "coins").sum()

    @rule(template=st.sampled_from([*CREATURES, "Potato", "Stove"]), at=st.none() | places)
    def spawn(self, template, at):
        if self.call(lambda world: world.spawn(template, at)) and template == "Trader":
            self.coins += 3

    @rule(count=st.sampled_from([0, 2, 3, 500]), wares=arrays)
    def scatter_traders(self, count, wares):
        self.call(lambda world: world.scatter("Trader", count, wares=wares, coins=0))

    @rule(count=st.integers(0, 8), at=places)
    def heap_walkers(self, count, at):
        self.call(lambda world: world.scatter("Walker", count, at=at))

    @rule(number=picks)
    def remove(self, number):
        who = self.pick(number)
        lost = self.world[who].get("coins") if who in self.world.ids("Trader") else 0
        if self.call(lambda world: world.remove(who)):
            self.coins -= lost

    @rule(number=picks, order=st.sampled_from(["place", "go_to", "steer"]), at=places)
    def send(self, number, order, at):
        who = self.pick(number)
        self.call(lambda world: getattr(world[who], order)(at))

    @rule(number=picks, at=places, within=numbers)
    def send_near(self, number, at, within):
        who = self.pick(number)
        self.call(lambda world: world[who].go_to(at, within=within))

    @rule(pair=st.tuples(picks, picks), order=st.sampled_from(["follow", "eat", "put_in"]))
    def pair(self, pair, order):
        who, other = map(self.pick, pair)
        self.call(lambda world: getattr(world[who], order)(other))

    @rule(number=picks, order=st.sampled_from(["take_over", "hand_back", "stop", "field_of_view"]))
    def command(self, number, order):
        who = self.pick(number)
        self.call(lambda world: getattr(world[who], order)())

    @rule(pair=st.tuples(picks, picks), kind=kinds, traits=st.dictionaries(st.just("amount"), numbers))
    def link(self, pair, kind, traits):
        who, other = map(self.pick, pair)
        if self.call(lambda world: world[who].link(kind, other, **traits)):
            assert self.world.graph(kind).has_edge(who, other)

    @rule(pair=st.tuples(picks, picks), kind=kinds)
    def unlink(self, pair, kind):
        who, other = map(self.pick, pair)
        if self.call(lambda world: world[who].unlink(kind, other)):
            assert not self.world.graph(kind).has_edge(who, other)

    @rule(kind=kinds, edges=st.lists(st.tuples(picks, picks), max_size=5), new=st.booleans())
    def add_graph(self, kind, edges, new):
        graph = nx.Graph([tuple(map(self.pick, edge)) for edge in edges])
        self.call(lambda world: world.add_graph(kind, graph, template="Walker" if new else None))

    @rule(number=picks, wares=arrays)
    def set_array(self, number, wares):
        who = self.pick(number, "Trader")
        if self.call(lambda world: world[who].set("wares", wares)):
            np.testing.assert_array_equal(self.world[who].get("wares"), wares)

    @rule(number=picks, name=st.sampled_from(["speed", "radius", "turn_rate", "sight"]), value=numbers)
    def set_number(self, number, name, value):
        who = self.pick(number)
        self.call(lambda world: world[who].set(name, value))

    @rule(name=st.sampled_from(["deals", "prices", "tax"]), value=numbers | arrays | picks)
    def set_global(self, name, value):
        self.call(lambda world: world.globals.__setitem__(name, value))

    @rule(name=st.sampled_from(["greed", "tax"]), value=numbers)
    def set_param(self, name, value):
        self.call(lambda world: world.params.__setitem__(name, value))

    @rule(which=st.sampled_from(["door", "gate", (6, 5)]) | places, how=st.sampled_from(["open", "shut"]))
    def swing(self, which, how):
        self.call(lambda world: getattr(world.doors, how)(which))

    @rule(at=places, change=st.sampled_from([{"solid": True}, {"solid": False}, {"cost": 3}, {"mud": -1}]))
    def change_tile(self, at, change):
        self.call(lambda world: world.terrain.set_tile(*at, **change))

    @rule(delay=st.integers(0, 3), air=numbers)
    def change_the_weather(self, delay, air):
        self.call(lambda world: world.schedule(world.tick + delay, weather="rain", air=air))

    @rule(number=picks)
    def watch(self, number):
        """For one tick, and only in the twin: tracing never changes a run."""
        if (who := self.pick(number)) in self.twin:
            watching = self.twin.watch(who)
            self.step(1)
            watching.cancel()
            self.restore(copy=True)

    @rule(paths=st.sets(st.sampled_from(sorted(CHANGES)), max_size=2))
    def patch(self, paths):
        options = {"overrides": {path: CHANGES[path] for path in sorted(paths)}}
        self.check_the_replay()
        try:
            patched = self.world.patched(**options)
        except AnimatError:
            return
        assert (patched.tick, patched.ids().tolist()) == (self.world.tick, self.world.ids().tolist())
        self.follow(patched, self.twin.patched(**options))

    @invariant()
    def no_coin_is_lost_or_doubled(self):
        assert self.count_coins() == self.coins

    @invariant()
    def no_two_traders_share_a_tile(self):
        tiles = [tuple(self.world[who].position[:2]) for who in self.world.ids("Trader").tolist()]
        assert len(set(tiles)) == len(tiles)

    @invariant()
    def nothing_is_in_a_wall(self):
        x, y = self.world.positions()[:, :2].astype(int).T
        assert not self.world.terrain.get("solid")[y, x].any()

    @invariant()
    def links_join_the_living_and_read_the_same_from_both_ends(self):
        edges = set(self.world.graph("owes").edges)
        assert edges == {(each.id, other.id) for each in self.world for other in each.linked("owes")}
        assert edges == {
            (other.id, each.id) for each in self.world for other in each.linked("owes", incoming=True)
        }


def test_any_sequence(critters):
    Fair.behaviors = fair.behaviors()
    run_state_machine_as_test(Fair, settings=SETTINGS)
