"""The schedule and its driver, and worlds that do without components and kernels."""

import pytest
from worlds import make, python, reloaded

import animat
from animat.core.columns import column
from animat.core.driver import Driver
from animat.core.jit import kernel
from animat.core.stopwatch import Stopwatch
from animat.core.workers import Workers
from animat.runtime.schedule import Schedule, Stage, System


class Cells(Driver):
    cells = column(int, "entities", doc="how often each row was visited")


@kernel
def visit(s: Cells, amount: int, worker: int, start: int, stop: int) -> int:
    for row in range(start, stop):
        s.cells[row] += amount
    return stop


@kernel
def is_second_phase(s: Cells) -> bool:
    return s.phase == 1


@pytest.mark.parametrize(("threads", "timed"), [(1, False), (2, False), (1, True)])
def test_systems_run_by_stage_order_and_phase_whoever_calls_them(threads, timed):
    s, calls, failures, asleep = Cells(entities=10), [], [], [True]
    s.entities = 10

    def system(name, stage, **options):
        return System(name, stage, lambda: calls.append((name, int(s.cells.sum()))), **options)

    systems = [
        system("closing", Stage.CLOSE),
        System("visit", Stage.THINK, kernel=visit, args=(3,), rows="entities", worth_sharing=4),
        system("first phase", Stage.THINK, phase=0, order=-1),
        system("asked for", Stage.MOVE, kernel=is_second_phase),
        system("never", Stage.MOVE, when="dead"),
        system("woken", Stage.SENSE, idle=lambda: bool(asleep)),
        System("wake", Stage.REVIEW, asleep.clear),
        System("fail", Stage.TIDY, lambda: [animat.AnimatError("late")]),
    ]
    schedule = Schedule(s, Workers(threads), systems, 2, failures)
    schedule.time_with(Stopwatch().timed if timed else None)
    schedule.run(0, -1)
    assert calls == [("first phase", 0), ("woken", 30), ("asked for", 60), ("closing", 60)]
    assert [*map(str, failures)] == ["late"]
    s.solo = 5
    schedule.run(1, 1)
    assert s.cells.tolist() == [6, 6, 6, 6, 9, 6, 6, 6, 6, 6]


@animat.behavior
def drift(me):
    me.move((0.5, 0))


def drifters(**template):
    templates = {"Leaf": {"speed": 1, "mind": "drift", **template}}
    return make(templates, {"leaves": {"template": "Leaf", "count": 50}}, behaviors=[drift])


def row_bytes(world):
    return sum(array.strides[0] for array in world._state.along("entities"))


def test_a_world_gains_its_components_with_its_first_command():
    lean, whole = drifters(), drifters()
    whole._state.add_components(50)
    assert row_bytes(lean) + 150 < row_bytes(whole)
    for world in (lean, whole):
        world.step(2)
    assert lean.digest() == whole.digest() == reloaded(lean, behaviors=[drift]).digest()
    for world in (lean, whole):
        world[1].go_to((1, 1))
        world[2].set("lifespan", 5)
        world.step(2)
    assert row_bytes(lean) == row_bytes(whole)
    worlds = [lean, whole, reloaded(lean, behaviors=[drift])]
    for world in worlds:
        world.step(5)
    assert len({world.digest() for world in worlds}) == 1 and lean.count("Leaf") == 49


@pytest.mark.parametrize(
    ("template", "count"), [({"lifespan": 3}, 0), ({"reproduction": {"every": 1}}, 800), ({}, 50)]
)
def test_a_template_keeps_the_components_that_its_timers_need(template, count):
    world = drifters(**template)
    world.step(4)
    assert world.count("Leaf") == count
    assert {world[who].parent is None for who in world.ids()} == {0: set(), 50: {True}, 800: {True, False}}[
        count
    ]


def test_flocking_loads_only_the_kernels_that_it_runs():
    script = """
import animat
from animat.core.jit import Kernel
animat.load("flocking").step(5)
print(*(each.__name__ for each in Kernel.defined if each._entries))
"""
    loaded = set(python("-c", script).stdout.split())
    assert {"move_active", "refresh_index"} <= loaded
    assert not loaded & {"serve", "pursue", "give_birth", "begin_actions", "fire_due", "fill_holes"}
