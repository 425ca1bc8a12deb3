"""Random sequences of public calls, made on one world that is left alone and on a twin that is not."""

from contextlib import suppress

import numpy as np
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from worlds import reloaded, shuffle_rows

import animat
from animat import AnimatError

SETTINGS = settings(
    max_examples=15, stateful_step_count=40, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
)
picks = st.integers(0, 40)


def places_about(side):
    coordinates = st.floats(-1, side + 1) | st.integers(0, side)
    return st.tuples(coordinates, coordinates)


def share_everything(world):
    """Have even a few rows shared among threads."""
    share = world._engine.workers.share
    world._engine.workers.share = lambda work, rows, *_: share(work, rows, 2)
    return world


class Twins(RuleBasedStateMachine):
    """The twin has two threads, and is saved, copied and shuffled. The other is recorded."""

    world = None
    behaviors = ()

    def begin(self, scenario, seed, every):
        options = {"seed": seed, "behaviors": self.behaviors}
        self.every = every
        self.follow(*(animat.load(scenario, threads=threads, **options) for threads in (1, 2)))

    def follow(self, world, twin):
        self.world, self.twin = world, share_everything(twin)
        self.births, self.deaths = world.on("birth"), world.on("death")
        self.living, self.digests = set(world.ids().tolist()), {}
        self.past = world.record(every=self.every).replay()

    def call(self, act):
        """Both worlds take it, or both refuse it and stay as they were."""
        before, results = self.world.digest(), []
        for world in (self.world, self.twin):
            with suppress(AnimatError):
                results.append(act(world))
        assert len(results) == 2 or (not results and self.world.digest() == before)
        return results[:1]

    def pick(self, number, template=None):
        """Mostly one of the living."""
        ids = self.world.ids(template)
        return int(ids[number % len(ids)]) if len(ids) and number < 38 else number - 37

    def take_census(self):
        self.living |= {event.id for event in self.births}
        self.living -= {event.id for event in self.deaths}

    @rule(ticks=st.integers(1, 12))
    def step(self, ticks):
        for _ in range(ticks):
            if self.world.turns and (waiting := self.world.turns.waiting):
                self.call(lambda world, who=waiting.id: world[who].intend("wait"))
            if not (self.world.turns and self.world.turns.midway):
                self.digests[self.world.tick] = self.world.digest()
            self.world.step(), self.twin.step()
            self.take_census()

    @rule()
    def take_a_turn(self):
        if self.world.turns and not self.world.turns.waiting:
            self.world.turns.play(), self.twin.turns.play()
            self.take_census()

    @rule(copy=st.booleans())
    def restore(self, copy):
        twin = self.twin.copy() if copy else reloaded(self.twin, threads=2, behaviors=self.behaviors)
        self.twin = share_everything(twin)

    @rule(seed=picks)
    def shuffle(self, seed):
        shuffle_rows(self.twin, np.random.default_rng(seed))

    @rule(number=picks)
    def ask(self, number):
        who = self.pick(number)
        if who in self.world:
            assert str(self.world.why(who)) == str(self.twin.why(who))

    @invariant()
    def the_twins_agree(self):
        assert self.world.digest() == self.twin.digest()

    def check_the_replay(self):
        for tick in sorted(self.digests, reverse=True)[::5]:
            assert self.past.seek(tick).digest() == self.digests[tick]
        assert self.past.seek(self.past.last).digest() == self.world.digest()

    def teardown(self):
        if self.world:
            self.check_the_replay()
