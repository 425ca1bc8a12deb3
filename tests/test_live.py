"""The live mode: ordered phases, interactions and turns."""

from collections import Counter

import numpy as np
import pytest
from worlds import make, reloaded, shuffle_rows

import animat
from animat import AnimatError

BOTH = pytest.mark.parametrize("compiled", [True, False])


def marked(compiled, function, mark=animat.behavior):
    return mark(compiled=compiled)(function)


def ordered(function, count=20, order="random", template=None, more=None, behaviors=(), **rest):
    template = {"traits": {"v": 0, "w": {"uniform": [0, 1]}}, **(template or {})}
    phases = [{"who": "A", "mind": function.name, "order": order}]
    population = rest.pop("population", {"all": {"template": "A", "count": count}})
    templates = {"A": template, **(more or {})}
    return make(templates, population, behaviors=[function, *behaviors], phases=phases, **rest)


@animat.behavior
def queue_up(me):
    me.globals.served += 1
    me.traits.v = me.globals.served


def places(order, ticks=1, **rest):
    world = ordered(queue_up, order=order, globals={"served": 0}, **rest)
    world.step(ticks)
    return world, world.values("A", "v") - 20 * (ticks - 1)


def test_the_order_is_by_id_by_a_trait_or_drawn_anew_each_tick():
    assert places("id")[1].tolist() == [*range(1, 21)]
    world, place = places({"by": "w"})
    assert place.argsort().tolist() == (-world.values("A", "w")).argsort().tolist()
    world, firsts = ordered(queue_up, count=4, globals={"served": 0}), Counter()
    for _ in range(2400):
        world.step()
        firsts[tuple(world.values("A", "v").argsort())] += 1
    assert len(firsts) == 24 and max(abs(count - 100) for count in firsts.values()) < 40


def test_turns_can_be_shuffled_and_play_alike_one_at_a_time():
    template = {"mind": "queue_up", "traits": {"v": 0}}
    rest = {"behaviors": [queue_up], "globals": {"served": 0}, "turns": {"shuffle": True}}
    world = make({"A": template}, {"all": {"template": "A", "count": 20}}, **rest)
    twin, orders = world.copy(), set()
    for _ in range(5):
        announced = [each.id for each in world.turns.order]
        world.step()
        assert world.ids()[world.values("A", "v").argsort()].tolist() == announced
        orders.add(tuple(announced))
        for turn in range(20):
            twin.turns.play()
            twin = reloaded(twin, behaviors=[queue_up]) if turn == 7 else twin
    assert len(orders) == 5 and twin.digest() == world.digest()


def jostle(me):
    """Moves, kills and breeds, and checks each query against a look at everyone."""
    me.turn(me.uniform(-90, 90))
    me.forward(me.uniform(0, 3))
    radius, everyone = me.uniform(0, me.params.reach), me.all()
    near, mates, seen = me.within(radius), me.here("A"), me.seen()
    assert sorted([o.id for o in near]) == sorted(
        [o.id for o in everyone if o != me and me.distance(o) <= radius]
    )
    assert [o.id for o in mates] == sorted([o.id for o in me.all("A") if o != me and o.tile == me.tile])
    assert len(seen) == sum(o != me and me.distance(o) <= 2 for o in everyone)
    assert len(me.tile.here()) == len(me.here()) + 1
    if len(everyone) > 60 and near:
        me.choice(near).die()
        assert len(me.all()) == len(everyone) - 1
    if len(everyone) < 70 and me.random() < 0.3:
        child = me.reproduce()
        child.traits.v = me.traits.v + 1
        me.spawn("B").jump_to(me.random_tile())
        assert child in me.here() and child in me.all("A")


@pytest.mark.parametrize(
    ("size", "wrap", "reach"), [((9, 7), True, 3.0), ((8.5, 6.25), True, 9.0), ((400, 3), False, 5.0)]
)
def test_queries_follow_each_step_birth_and_death(size, wrap, reach):
    def build(compiled):
        rest = {"size": size, "wrap": wrap, "params": {"reach": reach}, "more": {"B": {}}}
        return ordered(marked(compiled, jostle), 50, template={"senses": {"sight": 2}}, **rest)

    world, plain = build(True), build(False)
    world.step(2)
    plain.step(2)
    assert world.digest() == plain.digest()
    twin = reloaded(world, behaviors=[marked(True, jostle)], threads=2)
    for _ in range(30):
        shuffle_rows(twin, np.random.default_rng(0))
        twin.step()
    world.step(30)
    assert world.digest() == twin.digest() and world.values("A", "v").max() > 1


def hop_and_count(me):
    me.jump_to(me.random_tile())
    for radius in (0.9, 1, 2**0.5, 2.3):
        near = [o.id for o in me.all() if o != me and me.distance(o) <= radius]
        assert sorted(o.id for o in me.within(radius)) == sorted(near)


@pytest.mark.parametrize(("wrap", "exclusive"), [(True, True), (False, True), (True, False)])
def test_within_finds_those_at_the_centers_of_tiles(wrap, exclusive):
    rest = {"size": (10, 9), "wrap": wrap}
    ordered(marked(False, hop_and_count), 25, template={"exclusive": exclusive}, **rest).step(3)


def cull(me):
    if me.id == 1:
        for other in me.all("A"):
            if other.id % 2 == 0:
                other.die()
            me.traits.v += len(me.all("A")) > 0


@BOTH
def test_a_loop_over_all_meets_each_once_while_they_die(compiled):
    world = ordered(marked(compiled, cull), order="id")
    world.step()
    assert world[1].get("v") == 20 and world.ids().tolist() == [*range(1, 21, 2)]
    assert "killed by A#1" in str(world.why(2))


@animat.behavior
def hatch(me):
    me.traits.v += 1
    if me.age == 1 and me.id == 1:
        for _ in range(me.params.litter):
            me.reproduce()
        me.spawn("B")
        me.die()


@pytest.mark.parametrize("order", [None, "id"])
def test_each_reproduce_makes_a_child_which_first_acts_in_the_next_phase(order):
    world = ordered(hatch, 1, order, more={"B": {"lifespan": 3}}, params={"litter": 1000})
    world.step()
    assert world.values("A", "v").tolist() == [1] * 1000 and world.count("B") == 1
    world.step(3)
    assert world.count("B") == 0
    with pytest.raises(AnimatError, match=r"test_live.py:\d+: hatch failed .* may make 1,024 newcomers"):
        ordered(hatch, 1, order, more={"B": {}}, params={"litter": 1025}).step()


@animat.behavior
def breed(me):
    if me.tick < 13:
        me.traits.v = len(me.reproduce().memories)


def test_tables_grow_in_the_middle_of_a_phase_with_the_components_of_newcomers():
    mind = {"type": "behavior", "run": "breed", "beliefs": [{"about": "A", "that": "dangerous"}]}
    world = ordered(breed, 1, template={"mind": mind})
    world.step(13)
    assert world.count() == 4096 and len(world[4096].beliefs) == 1
    assert reloaded(world, behaviors=[breed]).digest() == world.digest()


@animat.behavior(compiled=False)
def bequeath(me):
    if me.tick == 1:
        me.traits.bag.append(1)
        me.reproduce().traits.bag.append(2)
        me.traits.bag.append(3)


def test_a_child_has_its_parents_collections_at_once():
    world = ordered(bequeath, 1, template={"traits": {"bag": {"type": "list", "value": [0]}}})
    world.step()
    assert [world[1].get("bag"), world[2].get("bag")] == [[0, 1, 3], [0, 1, 2]]


@animat.behavior
def wiggle(me):
    start = me.heading
    me.turn(30)
    me.forward(2)
    me.turn(60)
    me.forward(-1)
    me.traits.v = me.heading.dot(start.rotated(90))


@pytest.mark.parametrize("order", [None, "id"])
def test_turtle_steps_add_up(order):
    world = ordered(wiggle, order=order, population={"one": {"template": "A", "at": [5, 5]}})
    world.step()
    assert world[1].position[:2] == pytest.approx((5 + 3**0.5, 5))
    assert world[1].heading[:2] == pytest.approx((0, 1)) and world[1].get("v") == pytest.approx(1)


@animat.interaction
def work(me):
    me.traits.v += 10 + me.tile.layers.sugar


@animat.interaction
def pay_tax(me):
    me.traits.v *= 0.5
    me.signal("paid", me.traits.v)


@animat.behavior
def labor(me):
    me.do(work)
    me.do(pay_tax)
    me.jump_to(me.tile_at((5, 5)))
    me.do(work)
    me.do(pay_tax)
    me.die()


@pytest.mark.parametrize("order", [None, "id"])
def test_interactions_run_in_the_order_asked_and_after_the_step_before_them(order):
    world = ordered(
        labor, order=order, layers={"sugar": 0}, population={"one": {"template": "A", "at": [1, 1]}}
    )
    world.terrain.set_tile(5, 5, sugar=4)
    signals = world.on("signal")
    world.step()
    assert [each.value for each in signals] == [5, 9.5] and world.count() == 0


@animat.interaction
def enter(me):
    if me.traits.bar.traits.seats > 0:
        me.traits.bar.traits.seats -= 1
        me.traits.v += 1


@animat.behavior
def go_out(me):
    me.do(enter)


def test_an_interaction_is_live_through_a_reference_and_lots_are_fair():
    traits = {"bar": "nobody", "seats": 0, "v": 0}
    world = ordered(go_out, 100, None, {"traits": traits})
    for who in world.ids():
        world[who].set("bar", world[1])
    for _ in range(100):
        world[1].set("seats", 60)
        world.step()
    visits = world.values("A", "v")
    assert visits.sum() == 6000 and 3.5 < visits.std() < 6.5


@animat.interaction
def count_down(me, other, amount):
    me.traits.v += 1 / (amount - me.params.fails_at) * 0 + 1
    if amount > 0:
        me.do(count_down, other, amount - 1)


@animat.behavior
def launch(me):
    me.do(count_down, me, me.params.depth)
    me.traits.w = me.traits.v


def test_in_live_code_do_is_a_call_and_its_failures_name_the_callees_line():
    world = ordered(launch, 2, params={"depth": 50, "fails_at": -1})
    world.step()
    assert world.values("A", "w").tolist() == [51, 51]
    world.params["fails_at"] = 3
    line = count_down.code.co_firstlineno + 2
    with pytest.raises(AnimatError, match=rf"test_live.py:{line}: launch failed for A#1 on tick 2: ZeroDiv"):
        world.step()
    world.params.update(fails_at=-1, depth=1000)
    with pytest.raises(AnimatError, match="within 100 other calls"):
        world.step()
    world.params["depth"] = 99
    world.step()


@animat.interaction(compiled=False)
def report(me):
    me.traits.v += 1


@animat.behavior
def delegate(me):
    me.do(report)
    me.traits.w = me.traits.v


def test_what_calls_an_uncompiled_interaction_runs_uncompiled_too(caplog):
    world = ordered(delegate, 2)
    world.step(3)
    assert world.values("A", "w").tolist() == [3, 3] and "it calls report, which does" in caplog.text


@animat.behavior
def populate(world):
    if world.tick == 1:
        while len(world.all("A")) < 5000:
            world.spawn("A").traits.v = 1
    else:
        for each in world.all("A"):
            each.traits.v = len(each.within(9))


@pytest.mark.parametrize("rest", [{}, {"turns": {"who": "A"}}])
def test_a_world_rule_spawns_and_lists_without_running_out_of_space(rest):
    world = make({"A": {"traits": {"v": 0}}}, behaviors=[populate], phases=[{"world": "populate"}], **rest)
    world.step(2)
    places = world.positions()[:, :2]
    within = [(((places - place) ** 2).sum(axis=1) <= 81).sum() - 1 for place in places]
    assert world.values("A", "v").tolist() == within and len(within) == 5000 and sum(within) > 1 << 19


def rob(me):
    for other in me.within(5):
        other.traits.v -= 1


def slay(me):
    me.choice(me.within(5)).die()


def raise_child(me):
    child = me.reproduce()
    child.traits.v = 1


@pytest.mark.parametrize(("function", "line"), [(rob, 2), (slay, 1), (raise_child, 1)])
def test_a_write_that_the_mode_forbids_is_refused_at_load(function, line):
    line += function.__code__.co_firstlineno
    with pytest.raises(AnimatError, match=rf"test_live.py:{line}: .*give its phase an `order`"):
        ordered(marked(True, function), order=None)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ({"order": {"by": "x"}}, "phases.*order.by.*unknown trait or need 'x'$"),
        ({"turns": {}}, "give it `shuffle: true`"),
        ({"order": "shuffled"}, "phases.*order.*random"),
    ],
)
def test_a_faulty_order_is_refused(rest, cause):
    with pytest.raises(AnimatError, match=cause):
        ordered(queue_up, globals={"served": 0}, **rest)
