import signal
import threading

import numpy as np
import pytest
from worlds import make, small_crowd

import animat
from animat import AnimatError

NAN = float("nan")


@pytest.fixture
def world():
    world = animat.load("forager")
    world.spawn("Wolf", at=(50, 50), name="Ghost")
    world.remove("Ghost")
    return world


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.spawn("Wolff"), "did you mean 'Wolf'"),
        (lambda w: w.spawn("Wolf", at=(60, 5)), "outside the world"),
        (lambda w: w.spawn("Wolf", at=(NAN, 5)), "NaN"),
        (lambda w: w.spawn("Wolf", at="here"), r"expected \[x, y\]"),
        (lambda w: w.spawn("Wolf", name="H-01"), "is taken"),
        (lambda w: w.spawn("Wolf", speed=-1), "at least 0"),
        (lambda w: w.spawn("Wolf", sustenance=1), "Wolf has no 'sustenance'"),
        (lambda w: w.scatter("Wolf", -1), "at least 0"),
        (lambda w: w.scatter("Herbivore", 2 * 10**9), "does not fit in memory"),
        (lambda w: w.scatter("Wolf", 10**14), "does not fit in memory"),
        (lambda w: w["H-1"], "did you mean 'H-01'"),
        (lambda w: w[99], "no entity has the id 99"),
        (lambda w: w.remove(animat.load("forager")["H-01"]), "of another world"),
        (lambda w: w[None], "expected an entity"),
        (lambda w: w["Ghost"].go_to((1, 1)), "Ghost is dead"),
        (lambda w: w["TS_01"].follow("Ghost"), "Ghost is dead"),
        (lambda w: w.remove("Ghost"), "Ghost is dead"),
        (lambda w: w["H-01"].go_to((-1, 1)), "outside the world"),
        (lambda w: w["H-01"].place((1, float("inf"))), "at most"),
        (lambda w: w["H-01"].wait(0), "wait"),
        (lambda w: w["H-01"].need("sustenence"), "did you mean 'sustenance'"),
        (lambda w: w["H-01"].set("sustenance", 2), "at most 1"),
        (lambda w: w["H-01"].tell("Wolf", "dangerus"), "did you mean 'dangerous'"),
        (lambda w: w["TS_01"].tell("Wolf", "dangerous"), "no mind that holds beliefs"),
        (lambda w: w.place([1, 2], [[5, 5], [5, 99]]), "outside the world"),
        (lambda w: w.place([1, 2], [[5, 5], [5, NAN]]), "NaN"),
        (lambda w: w.place([1, 4], [[5, 5], [5, 5]]), "Ghost is dead"),
        (lambda w: w.place([1, -7], [[5, 5], [5, 5]]), "no entity"),
        (lambda w: w.place([1, 2], [[5, 5]]), "positions"),
        (lambda w: w.values("Wolf", "sped"), "did you mean 'speed'"),
        (lambda w: w.count("wolf"), "did you mean 'Wolf'"),
        (lambda w: w.step(-1), "at least 0"),
        (lambda w: w.step(1.5), "whole number"),
        (lambda w: w.on("deaths", print), "did you mean 'death'"),
        (lambda w: w.on("death", "print"), "must be a function"),
        (lambda w: w.schedule(0, signal="late"), "at least 1"),
        (lambda w: w.schedule(5, who="H-01", goto=(1, 1)), "did you mean 'go_to'"),
        (lambda w: w.schedule(5, who="Nobody", stop=True), "unknown entity"),
        (lambda w: w.save(5), "path or a binary file"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(world, call, message):
    before = world.digest()
    with pytest.raises(AnimatError, match=message):
        call(world)
    assert world.digest() == before


def test_arrays_agree_with_entities_and_are_copies():
    world = small_crowd()
    world.step(30)
    ids, positions, table = world.ids("Animal"), world.positions("Animal"), world.table("Animal")
    assert world.count("Animal") == len(ids) == world.count("Herbivore") + world.count("Wolf")
    assert (np.diff(ids) > 0).all() and table.index.tolist() == ids.tolist()
    for at in range(0, len(ids), 97):
        entity = world[ids[at]]
        assert entity.position == positions[at]
        assert (entity.need("sustenance"), entity.template) == (
            table.sustenance.iloc[at],
            table.template.iloc[at],
        )
    kept = positions.copy()
    world.step()
    assert (positions == kept).all()


def test_placing_in_bulk():
    world = make({"Dot": {"senses": {"sight": 1}}}, wrap=True)
    ids = world.scatter("Dot", 3)
    world.place(ids, [[1, 1], [101.5, 1], [-1e-20, 50]])
    assert world.positions()[:2].tolist() == [[1, 1, 0], [1.5, 1, 0]] and world.positions()[2, 0] < 100
    assert world[ids[0]].seen() == [world[ids[1]]]


def test_run_counts_every_tick():
    world = make({"Fly": {"lifespan": 2}}, {"flies": {"template": "Fly", "count": 5}}, ticks=3)
    assert world.run().Fly.to_dict() == {0: 5, 1: 5, 2: 0, 3: 0}


def test_scheduled_commands_apply_in_order_and_can_be_cancelled(world):
    signals = world.on("signal")
    world.schedule(3, spawn="Wolf", at=(1, 1), name="Late")
    world.schedule(3, who="Late", place=(2, 2))
    dropped = world.schedule(2, signal="never")
    world.schedule(4, signal="dawn", data={"day": 2})
    assert world.cancel(dropped) and not world.cancel(dropped)
    world.step(5)
    assert world["Late"].position == (2, 2, 0)
    assert [(event.tick, event.signal, event.value) for event in signals] == [(4, "dawn", {"day": 2})]


def test_a_command_for_one_who_has_died_is_skipped_aloud(world, caplog):
    skipped = world.on("skipped")
    world.schedule(2, who="TS_01", go_to=(1, 1))
    world.remove("TS_01")
    world.step(3)
    assert len(list(skipped)) == 1 and "TS_01 is dead" in caplog.text


def test_subscribers_may_change_the_world_but_not_step_it():
    world = make({"Fly": {"lifespan": 2}, "Egg": {}}, {"fly": {"template": "Fly", "at": [3, 3]}})
    world.on("death", lambda event: world.step())
    world.on("death", lambda event: world.spawn("Egg", at=world[event.id].position))
    with pytest.raises(AnimatError, match="from a subscriber"):
        world.step(5)
    assert world.tick == 2 and world.positions("Egg").tolist() == [[3, 3, 0]]


def test_a_cancelled_subscription_hears_no_more():
    world = make({"Fly": {"lifespan": 1}})
    deaths = world.on("death")
    for _ in range(2):
        world.spawn("Fly")
        world.step()
        deaths.cancel()
    assert len(list(deaths)) == 1


def test_ctrl_c_stops_at_a_tick_boundary():
    world, unbroken = small_crowd(), small_crowd()
    world.on(
        "birth",
        lambda event: (
            event.tick == 25 and not world._guard.interrupted and signal.raise_signal(signal.SIGINT)
        ),
    )
    with pytest.raises(KeyboardInterrupt):
        world.step(1000)
    unbroken.step(25)
    assert world.digest() == unbroken.digest()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_two_threads_can_share_a_world():
    world, alone = small_crowd(), small_crowd()
    threads = [
        threading.Thread(target=lambda: [(world.step(), world.positions()) for _ in range(10)])
        for _ in range(2)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    alone.step(20)
    assert world.digest() == alone.digest()


def test_an_empty_world_runs():
    world = animat.load({"world": {"size": [1, 1]}})
    world.step(2)
    assert (world.tick, world.count(), world.positions().shape, len(world.table())) == (2, 0, (0, 3), 0)


def test_a_whole_size_can_be_looped_over():
    assert repr(make({}, size=(3, 2.5)).size) == "(3, 2.5)"
