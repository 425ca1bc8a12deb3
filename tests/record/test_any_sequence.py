"""Random calls on a world of three minds, containers, trades and turns."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule
from twins import SETTINGS, Twins, picks, places_about

from animat import Stimulus
from animat.keylock import neuron

SIDE = 12
MINDED = ("Deliberative", "Subsumption", "KeyLock", "Trader")
TRADER = {
    "type": "keylock",
    "keys": {"coin": {"lasts": "forever", "holds": 3, "fields": ["serial"]}},
    "executables": {
        "eyes": {"sensor": "sight", "of": "Trader", "makes": "friend"},
        "pay": {"action": "give", "of": "coin", "to": "friend", "when": ["coin", "friend"], "tandem": True},
        "roam": {"action": "wander"},
    },
}
SCENARIO = {
    "extends": "three_minds",
    "templates": {
        "Forager": {
            "needs": {"sustenance": {"decay": 0.02}},
            "reproduction": {"every": 25, "cost": 0.2},
            "lifespan": {"uniform": [20, 90]},
        },
        "Trader": {"speed": 0.5, "senses": {"sight": 4}, "mind": TRADER},
    },
    "population": {
        **{name: {"count": 2} for name in ("deliberative", "subsumption", "keylock")},
        "food": {"count": 12},
        "traders": {"template": "Trader", "count": 3},
    },
}

places = places_about(SIDE)


class Calls(Twins):
    @initialize(seed=st.integers(0, 99), wrap=st.booleans(), turns=st.booleans(), every=st.integers(1, 20))
    def found(self, seed, wrap, turns, every):
        scenario = (
            SCENARIO | {"world": {"size": [SIDE, SIDE], "wrap": wrap}} | ({"turns": {}} if turns else {})
        )
        self.begin(scenario, seed, every)
        self.coins = set()

    def purse(self, who):
        return [key.payload["serial"] for key in neuron(self.world[who]).keys("coin")]

    @rule(
        template=st.sampled_from([*MINDED, "Food"]),
        at=st.none() | places,
        name=st.sampled_from([None, "Ann"]),
    )
    def spawn(self, template, at, name):
        self.living.update(self.call(lambda world: world.spawn(template, at, name=name).id))

    @rule(
        template=st.sampled_from([*MINDED, "Food"]), count=st.sampled_from([0, 3, 200]), apart=st.booleans()
    )
    def scatter(self, template, count, apart):
        count = count if template == "Food" or apart else min(count, 3)
        for ids in self.call(lambda world: world.scatter(template, count, one_per_tile=apart)):
            self.living.update(ids.tolist())

    @rule(number=picks)
    def remove(self, number):
        who = self.pick(number)
        lost = self.purse(who) if who in self.world.ids("Trader") else []
        if self.call(lambda world: world.remove(who)):
            self.living.remove(who)
            self.coins -= set(lost)

    @rule(number=picks, order=st.sampled_from(["place", "go_to"]), at=places)
    def send(self, number, order, at):
        who = self.pick(number)
        self.call(lambda world: getattr(world[who], order)(at))

    @rule(numbers=st.tuples(picks, picks), order=st.sampled_from(["follow", "eat", "put_in"]))
    def pair(self, numbers, order):
        who, other = map(self.pick, numbers)
        self.call(lambda world: getattr(world[who], order)(other))

    @rule(moves=st.dictionaries(picks, places, min_size=1, max_size=3))
    def place_many(self, moves):
        ids = [*map(self.pick, moves)]
        self.call(lambda world: world.place(ids, [*moves.values()]))

    @rule(number=picks, name=st.sampled_from(["speed", "sight", "sustenance"]), value=st.floats(-1, 30))
    def set(self, number, name, value):
        who = self.pick(number, "Forager")
        self.call(lambda world: world[who].set(name, value))

    @rule(number=picks, order=st.sampled_from(["take_over", "hand_back", "stop"]))
    def command(self, number, order):
        who = self.pick(number, "Forager")
        self.call(lambda world: getattr(world[who], order)())

    @rule(step=places)
    def intend(self, step):
        ids = [each.id for each in self.world.players]
        self.call(lambda world: world.intend(ids, "move", step=step))

    @rule(at=places, change=st.sampled_from([{"solid": True}, {"solid": False}, {"cost": 3}, {"cost": -1}]))
    def change_tile(self, at, change):
        self.call(lambda world: world.terrain.set_tile(*at, **change))

    @rule(seed=picks, share=st.floats(0, 0.6))
    def build_walls(self, seed, share):
        walls = np.random.default_rng(seed).random((SIDE, SIDE)) < share
        self.call(lambda world: world.terrain.set("solid", walls))

    @rule(at=places, type=st.sampled_from(["sound", "scent", "pheromone"]), decay=st.sampled_from([1, 2]))
    def stimulate(self, at, type, decay):
        self.call(lambda world: world.senses.apply_stimulus(*at, Stimulus(type, "x", 9, decay)))

    @rule(number=picks, delay=st.integers(0, 5), at=places)
    def schedule(self, number, delay, at):
        who = self.pick(number)
        self.call(lambda world: world.schedule(world.tick + delay, who=who, place=at))

    @rule(number=picks)
    def mint(self, number):
        who, serial = self.pick(number, "Trader"), max(self.coins, default=0) + 1
        if who in self.world.ids("Trader") and len(self.purse(who)) < 3:
            assert self.call(lambda world: neuron(world[who]).add("coin", {"serial": serial}))
            self.coins.add(serial)

    @rule(numbers=st.tuples(picks, picks), swap=st.booleans())
    def trade(self, numbers, swap):
        who, to = (self.pick(number, "Trader") for number in numbers)
        if swap:
            self.call(lambda world: neuron(world[who]).swap("coin", "coin", to))
        else:
            self.call(lambda world: neuron(world[who]).give("coin", to))

    @invariant()
    def nothing_is_in_a_wall(self):
        x, y = self.world.positions()[:, :2].astype(int).T
        assert not self.world.terrain.get("solid")[y, x].any()

    @invariant()
    def nothing_is_lost_or_doubled(self):
        world = self.world
        assert world.ids().tolist() == sorted(self.living) and world.count() == len(self.living)
        purses = [serial for who in world.ids("Trader").tolist() for serial in self.purse(who)]
        assert sorted(purses) == sorted(self.coins)
        for bearer in map(world.__getitem__, world.ids("Forager").tolist()):
            assert len(bearer.contents) <= 1
            assert all(each.holder == bearer and each.position == bearer.position for each in bearer.contents)

    @invariant()
    def needs_are_within_range(self):
        levels = self.world.values("Forager", "sustenance")
        assert ((levels >= 0) & (levels <= 1)).all()


TestCalls = Calls.TestCase
TestCalls.settings = SETTINGS
