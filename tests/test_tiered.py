"""Calls for one entity give the same world in the interpreter, in machine code and by way of a batch."""

import numpy as np
import pytest
from worlds import make, small_crowd

import animat
from animat.core import tiered
from animat.core.jit import Kernel
from animat.features.spawning.spawner import Spawner


@pytest.fixture
def compile_after(monkeypatch):
    """Starts every tiered function afresh, to be compiled after so many calls, or with 0 never."""

    def restart(calls):
        monkeypatch.setattr(tiered, "CALLS_TO_LOAD", 0)
        monkeypatch.setattr(tiered, "CALLS_TO_COMPILE", calls)
        for each in Kernel.defined:
            if isinstance(each, tiered._Tiers):
                each.loaded.clear()
                each._calls.clear()

    return restart


def play(frames=6):
    world, read = small_crowd(0.001, seed=3), []
    events = world.on("outcome")
    for frame in range(frames):
        world.step()
        a, b, c, player = (world[who] for who in world.ids("Herbivore")[:4])
        player.take_over()
        player.intend("go_to", place=(9, 9))
        player.intend("move", step=(frame % 2, 0))
        a.go_to((frame, 3))
        a.follow(b)
        b.place((7.25, frame))
        b.face(17 * frame)
        b.steer((0.5, 0))
        b.set("sustenance", 0.4)
        b.set("speed", 1.5)
        c.go_to((1, 1))
        world.remove(c)
        world.spawn("Wolf")
        world.spawn("Herbivore", at=(5, 5.5, 1))
        world.spawn("Herbivore", at=(frame, 2), facing=33, speed=2, name=f"N{frame}")
        read += [a.position, b.heading, b.need("sustenance"), b.get("speed"), repr(player.outcome)]
    return world.digest(), read, [*map(str, events)]


def test_a_games_calls_do_the_same_in_each_tier(compile_after):
    compile_after(0)
    interpreted = play()
    compile_after(1)
    assert play() == interpreted


def test_one_newcomer_is_made_as_a_batch_would_make_it(monkeypatch):
    alone = play()
    monkeypatch.setattr(Spawner, "_create_one", lambda *_: False)
    assert play() == alone


def test_one_newcomer_is_refused_a_wall_and_the_outside():
    world = make({"Dot": {}}, {"dots": {"template": "Dot", "count": 1}}, size=(10, 10))
    world.terrain.set("solid", np.eye(10, dtype=bool) & (np.arange(10) == 4))
    world.step()
    before = world.digest()
    for place, cause in ((4.5, 4.5), "in a wall"), ((10, 1), "outside the world"):
        with pytest.raises(animat.AnimatError, match=cause):
            world.spawn("Dot", at=place)
    assert world.digest() == before


def test_a_kept_handle_is_refused_although_its_method_is_machine_code(compile_after):
    compile_after(1)
    kept = []

    @animat.behavior(compiled=False)
    def measure(me):
        kept.append(me)
        assert me.offset(me) == me.offset(me) == (0, 0, 0)

    make({"Dot": {"mind": "measure"}}, {"dot": {"template": "Dot"}}, behaviors=[measure]).step()
    for _ in range(3):
        with pytest.raises(ValueError, match="no longer valid"):
            kept[0].offset(kept[0])
