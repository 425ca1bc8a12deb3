import math
import runpy
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial import cKDTree
from worlds import make, reloaded, shuffle_rows, thinker

import animat
from animat import AnimatError, Vec

lab = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "pedestrians.py")))
PERSON = lab.PERSON


@animat.behavior
def insist(me):
    me.go_to((15, 15))


@animat.behavior
def circle(me):
    me.turn(90)
    me.forward(0.5)


@animat.behavior(compiled=False)
def converge(me):
    me.move(me.offset_to((20, 5)))


def everyone(world, template=None):
    return [world[who] for who in world.ids(template)]


def worst_overlap(world, radii):
    """As a share of the distance at which two touch."""
    places = world.positions()[:, :2]
    radii = np.broadcast_to(radii, len(places))
    tree = cKDTree(places, boxsize=world.size if world.wraps else None)
    a, b = tree.query_pairs(2 * radii.max(), output_type="ndarray").T
    apart = abs(places[a] - places[b])
    apart = np.minimum(apart, world.size - apart) if world.wraps else apart
    return (1 - np.hypot(*apart.T) / (radii[a] + radii[b])).max(initial=0)


def wall_distances(world):
    centers = np.argwhere(world.terrain.get("solid"))[:, ::-1] + 0.5
    outside = np.maximum(abs(world.positions()[:, None, :2] - centers) - 0.5, 0)
    return np.hypot(*outside.T).min(axis=0)


def run_until_idle(world, ticks, check=lambda: None):
    for _ in range(ticks // 10):
        for _ in range(10):
            world.step()
            check()
        if not any(each.busy for each in everyone(world)):
            return
    pytest.fail(f"{sum(each.busy for each in everyone(world))} are still on their way")


def divided(template, gap=1, **more):
    world = make({"Unit": template} | more, size=(40, 21))
    walls = np.zeros((21, 40), bool)
    walls[:, 20], walls[10 : 10 + gap, 20] = True, False
    world.terrain.set("solid", walls)
    return world


@pytest.mark.parametrize("radius", [-0.1, 1000, "wide"])
def test_a_senseless_radius_is_refused(radius):
    with pytest.raises(AnimatError, match="radius"):
        make({"Unit": {"radius": radius}})


@pytest.mark.parametrize("speed", [0.134, 1, 70])
def test_a_lone_body_walks_as_a_point_does(speed):
    world = make({"Unit": {"radius": 0.2, "speed": speed}})
    unit = world.spawn("Unit", at=(10, 10))
    unit.go_to((70, 90))
    world.step(math.ceil(100 / speed) - 1)
    assert unit.busy and np.allclose(unit.velocity, (0.6 * speed, 0.8 * speed, 0))
    world.step()
    assert unit.outcome.done and unit.position == Vec(70, 90)


@pytest.mark.parametrize(("radius", "speed"), [(0.2, 0.134), (0.3, 1), (0.45, 0.3), (0.5, 0.5), (0.25, 9)])
@pytest.mark.parametrize("goal", [(32, 10.5), (27, 3)])
def test_a_group_passes_a_gap_without_overlap_and_settles(radius, speed, goal):
    world = divided({"radius": radius, "speed": speed})
    for x, y in np.ndindex(5, 10):
        world.spawn("Unit", at=(12 + 1.1 * x, 5 + 1.1 * y)).go_to(goal)

    def check():
        assert worst_overlap(world, radius) < 0.011 and wall_distances(world).min() > 0.998 * radius

    run_until_idle(world, int(2000 * radius / speed) + 200, check)
    assert all(each.outcome.done for each in everyone(world))
    assert np.hypot(*(world.positions()[:, :2] - goal).T).max() < 2 * radius * 50**0.5
    world.step(30)
    settled = world.positions()
    world.step(5)
    assert (world.positions() == settled).all() and not world.courses().steps.any()


def test_all_on_a_ring_reach_the_opposite_side():
    world = make({"Person": PERSON}, size=(50, 50))
    ways = [Vec(20).rotated(360 * n / 250) for n in range(250)]
    for way in ways:
        world.spawn("Person", at=Vec(25, 25) + way).go_to(Vec(25, 25) - way)
    run_until_idle(world, 2000)
    assert np.hypot(*(world.positions() - (25, 25, 0) + ways)[:, :2].T).max() < 0.5


@pytest.mark.parametrize("wrap", [False, True])
def test_bodies_of_any_size_and_speed_never_overlap_or_enter_walls(wrap):
    kinds = {"Mouse": (0.1, 3, 60), "Dog": (0.3, 0.7, 60), "Ox": (1.2, 0.4, 4)}
    templates = {name: {"radius": r, "speed": v, "mind": "wander"} for name, (r, v, _) in kinds.items()}
    world = make(templates, size=(24, 24), wrap=wrap)
    for x, y in (6, 6), (7, 6), (6, 7), (17, 12), (12, 18), (13, 19):
        world.terrain.set_tile(x, y, solid=True)
    for name, (_, _, count) in kinds.items():
        world.scatter(name, count)
    radii = np.concatenate([[radius] * count for radius, _, count in kinds.values()])
    world.step(20)
    start = world.positions()
    for _ in range(60):
        world.step()
        assert worst_overlap(world, radii) < 0.011 and (wall_distances(world) > radii - 1e-6).all()
    assert np.median(np.hypot(*(world.positions() - start)[:, :2].T)) > 3


def test_two_that_meet_head_on_pass_each_other_or_one_backs_out():
    world = make({"Unit": {"radius": 0.4, "speed": 0.2}}, size=(30, 9))
    walls = np.zeros((9, 30), bool)
    walls[:, 12:18], walls[4] = True, False
    for ground in np.zeros_like(walls), walls:
        world.terrain.set("solid", ground)
        pair = [world.spawn("Unit", at=(x, 4.5)) for x in (5, 25)]
        for unit, x in zip(pair, (25, 5), strict=True):
            unit.go_to((x, 4.5))
        run_until_idle(world, 500)
        assert [unit.position.x for unit in pair] == [25, 5]
        for unit in pair:
            world.remove(unit)


def test_those_at_rest_give_way():
    world = divided({"radius": 0.4, "speed": 0.3})
    for x, y in np.ndindex(4, 5):
        world.spawn("Unit", at=(21.5 + 0.81 * x, 8.9 + 0.81 * y))
    world.spawn("Unit", at=(20.5, 10.5))
    walker = world.spawn("Unit", at=(15, 10.5))
    walker.go_to((35, 10.5))
    run_until_idle(world, 400)
    assert walker.position == Vec(35, 10.5)


def test_bodies_without_speed_stay_put_and_are_walked_around():
    world = make({"Person": PERSON, "Post": {"radius": 0.5}}, size=(20, 20))
    for y in range(8, 13):
        world.spawn("Post", at=(10, y))
    posts, walker = world.positions(), world.spawn("Person", at=(5, 10.5))
    walker.go_to((15, 10.5))
    run_until_idle(world, 1500)
    assert walker.position == Vec(15, 10.5) and (world.positions("Post") == posts).all()


def test_a_walk_to_where_no_body_fits_ends_beside_it():
    world = divided(PERSON, Post={"radius": 0.5})
    world.spawn("Post", at=(10, 5))
    goals = Vec(10, 5), Vec(19.99, 0.01), Vec(19.95, 15)
    walkers = [world.spawn("Unit", at=goal - Vec(3, -1)) for goal in goals]
    for walker, goal in zip(walkers, goals, strict=True):
        walker.go_to(goal)
    run_until_idle(world, 200)
    assert all(walker.outcome.done for walker in walkers)
    assert np.allclose(
        [(a.position - b).length for a, b in zip(walkers, goals, strict=True)], [0.7, 0.27, 0.15], atol=0.1
    )


def test_a_body_too_wide_for_the_gap_finds_its_goal_unreachable():
    world = divided({"radius": 0.6, "speed": 0.5})
    unit = world.spawn("Unit", at=(10, 10))
    unit.go_to((30, 10))
    run_until_idle(world, 50)
    assert unit.outcome.reason == "unreachable"


def test_a_group_that_is_sent_anew_every_tick_stands_still_around_its_place():
    group = {"all": {"template": "Person", "count": 150, "within": [[1, 1], [8, 29]]}}
    world = make({"Person": PERSON | {"mind": "insist"}}, group, size=(30, 30), behaviors=[insist])
    world.step(900)
    settled = world.positions()
    world.step(20)
    assert (world.positions() == settled).all() and all(each.outcome.done for each in everyone(world))
    away = settled[:, :2] - 15
    assert np.hypot(*away.mean(axis=0)) < 1 and np.hypot(*away.T).max() < 4.5


@pytest.mark.parametrize("count", [2, 1000])
def test_newcomers_on_one_point_spread_out_and_then_rest(count):
    world = make({"Person": PERSON}, size=(30, 30))
    world.step(5)
    world.scatter("Person", count, at=(15, 15))
    world.step(150)
    assert worst_overlap(world, 0.2) < 0.011 and not world.courses().steps.any()
    assert np.hypot(*(world.positions()[:, :2] - 15).T).max() < 0.5 * count**0.5


def test_reach_counts_from_the_edges_for_any_mind():
    templates = {
        "Deer": thinker(("Tree", "edible")) | {"radius": 1, "reach": 0.2, "speed": 0.5},
        "Tree": {"radius": 2, "food": {}},
    }
    world = make(
        templates, {"deer": {"template": "Deer", "at": [5, 5]}, "tree": {"template": "Tree", "at": [13, 5]}}
    )
    world.step(15)
    assert world["deer"].need("sustenance") > 0.8


@pytest.mark.parametrize("radius", [0.2, 0.45])
def test_a_group_opens_a_door_that_shuts_by_itself_and_passes(radius):
    unit = {"radius": radius, "speed": 0.25, "opens": True, "senses": {"sight": 5}}
    rows = ["." * 10 + ("+" if y == 5 else "#") + "." * 14 for y in range(11)]
    scenario = {"world": {"map": {"text": rows}}, "doors": {"door": {"takes": 4, "shuts_after": 2}}}
    world = animat.load(scenario | {"templates": {"Unit": unit}})
    for who in world.scatter("Unit", 15, within=[[1, 1], [8, 10]]):
        world[who].go_to((20, 5))
    run_until_idle(world, 800)
    assert world.positions()[:, 0].min() > 15


def test_a_faster_body_catches_one_that_runs():
    prey = {"radius": 0.4, "speed": 0.8, "food": {}}
    wolf = {"radius": 0.4, "speed": 1, "reach": 0.2, "needs": {"sustenance": {"value": 0.1}}}
    world = make({"Wolf": wolf, "Hare": prey})
    hare = world.spawn("Hare", at=(10, 50))
    hare.go_to((99, 50))
    world.spawn("Wolf", at=(5, 50)).eat(hare)
    world.step(30)
    assert not hare.alive


def test_a_body_that_the_game_moves_gets_its_wish_and_others_give_way():
    world = make({"Hero": PERSON | {"physics": "external"}, "Person": PERSON})
    hero, other = world.spawn("Hero", at=(5, 5)), world.spawn("Person", at=(5.45, 5))
    hero.go_to((9, 5))
    world.step(5)
    assert hero.position == Vec(5, 5) and np.allclose(world.courses("Hero").steps, [[0.134, 0, 0]])
    assert other.position.x > 5.46


def test_crowds_do_not_depend_on_threads_rows_or_saves():
    def crowd(threads):
        template = PERSON | {"speed": 0.3, "turn_rate": 40, "mind": "wander"}
        world = make(
            {"Person": template}, {"all": {"template": "Person", "count": 2500}}, (40, 40), threads=threads
        )
        for who in world.ids()[:600]:
            world[who].go_to((20, 20))
        world.step(15)
        return world

    one, other = crowd(1), reloaded(crowd(2), threads=2)
    shuffle_rows(other, np.random.default_rng(1))
    one.step(15)
    other.step(15)
    assert one.digest() == other.digest()


@pytest.mark.parametrize("radius", [0, 0.3])
@pytest.mark.parametrize("goal", [(10, 50), (50, 50.4), (49.5, 52), (90, 60)])
def test_with_a_turn_rate_it_walks_as_it_faces_and_still_arrives(radius, goal):
    world = make({"Tank": {"speed": 1, "turn_rate": 10, "radius": radius}})
    tank = world.spawn("Tank", at=(50, 50), facing=0)
    tank.go_to(goal)
    for _ in range(70):
        before = tank.heading
        world.step()
        assert before.dot(tank.heading) > math.cos(math.radians(10.001))
        assert np.allclose(tank.velocity, tank.heading * tank.velocity.length)
    assert tank.outcome.done and tank.position == Vec(*goal)


def test_with_a_turn_rate_an_order_to_face_takes_time():
    world = make({"Turret": {"turn_rate": 30}})
    turret = world.spawn("Turret", at=(5, 5), facing=0)
    turret.face(-100)
    for degrees in -30, -60, -90, -100, -100:
        world.step()
        assert np.allclose(turret.heading, Vec(1).rotated(degrees))


@pytest.mark.parametrize("phase", [{}, {"order": "id"}])
def test_a_turtle_turns_no_faster_than_its_rate(phase):
    phases = [{"who": "Turtle", "mind": "circle"} | phase]
    world = make({"Turtle": {"speed": 1, "turn_rate": 20}}, behaviors=[circle], phases=phases)
    turtle = world.spawn("Turtle", at=(50, 50), facing=0)
    world.step(2)
    assert np.allclose(turtle.heading, Vec(1).rotated(40))


@pytest.mark.parametrize(
    "live", [{"phases": [{"who": "Unit", "mind": "converge", "order": "random"}]}, {"turns": {}}]
)
def test_live_moves_keep_out_of_bodies_and_walls(live):
    unit = {"speed": 0.3, "radius": 0.35} | ({"mind": "converge"} if "turns" in live else {})
    world = make({"Unit": unit}, size=(40, 21), behaviors=[converge], **live)
    world.terrain.set_tile(20, 5, solid=True)
    world.scatter("Unit", 8, at=[(15, 2 + y) for y in range(8)])
    for _ in range(50):
        world.step()
        assert worst_overlap(world, 0.35) < 0.011 and wall_distances(world).min() > 0.349
    assert (np.hypot(*(world.positions()[:, :2] - (20, 5)).T) < 2.5).all()


def test_a_group_that_takes_turns_passes_a_gap():
    world = make(
        {"Unit": {"speed": 0.3, "radius": 0.35, "mind": "external"}}, size=(40, 21), turns={"wait": False}
    )
    world.terrain.set("solid", divided({}).terrain.get("solid"))
    world.intend(world.scatter("Unit", 12, at=[(14, 10.5)] * 12), "go_to", place=(26, 7))
    world.step(350)
    assert all(each.outcome.done and each.position.x > 21 for each in everyone(world))


def test_followers_neither_push_their_leader_nor_hem_it_in():
    world = make({"Unit": {"speed": 0.3, "radius": 0.35, "senses": {"sight": 40}}}, size=(40, 21))
    leader = world.spawn("Unit", at=(20, 10))
    train = [world.spawn("Unit", at=(10, y + 0.5)) for y in range(20)]

    def trail(ticks):
        for _ in range(ticks):
            for each in train:
                each.follow(leader)
            world.step()

    trail(120)
    assert leader.position == Vec(20, 10)
    leader.go_to((10, 10))
    trail(150)
    assert leader.outcome.done and leader.position == Vec(10, 10)


def test_a_file_in_which_each_follows_the_last_gets_going():
    world = make({"Unit": {"speed": 0.3, "radius": 0.35, "senses": {"sight": 40}}}, size=(40, 21))
    file = [world.spawn("Unit", at=(5, 10)) for _ in range(8)]
    file[0].go_to((35, 10))
    for _ in range(220):
        for leader, each in pairwise(file):
            each.follow(leader)
        world.step()
    assert world.positions()[:, 0].min() > 24


def test_a_body_that_is_carried_is_in_nobodys_way():
    world = make({"Cart": PERSON | {"capacity": 1}, "Person": PERSON | {"bulk": 1}})
    cart, rider = world.spawn("Cart", at=(5, 5)), world.spawn("Person", at=(9, 9))
    rider.put_in(cart)
    cart.go_to((6.34, 5))
    world.step(10)
    assert cart.position == rider.position == Vec(6.34, 5)


def test_bodies_are_drawn_at_their_size():
    world = make({"Ox": {"radius": 3, "look": {"color": "#ff0000"}}}, size=(20, 20))
    world.spawn("Ox", at=(10, 10))
    pixels = np.array(world.picture(400))[:400]
    assert (pixels == (255, 0, 0)).all(axis=2).sum() == pytest.approx(math.pi * 60**2, rel=0.06)


@pytest.mark.parametrize("density", [1, 2, 3])
def test_a_corridor_slows_with_density_as_weidmann_found(density):
    assert lab.steady_speed(density, 1) == pytest.approx(lab.weidmann(density), abs=0.2)


def test_newcomers_in_a_dense_stream_get_clear_of_its_walls():
    world = lab.corridor(4, 1)
    world.step(40)
    assert abs(world.positions()[:, 1] - 2).max() < 1.8 + 1e-6


def test_flow_through_a_door_rises_with_its_width():
    for width in 1, 2:
        assert 1.3 < lab.door_flow(width, 1, people=100) / width < 2


def test_two_streams_form_lanes():
    world = lab.corridor(1, 1, streams=2)
    assert lab.lane_order(world) < 0.3
    world.step(600)
    assert lab.lane_order(world) > 0.7 and lab.pace(world, 5) > 0.8


def test_a_hall_takes_about_twice_as_long_to_leave_by_half_the_doors():
    four, two = (len(lab.evacuation(locked, 1, people=400)[0]) for locked in (False, True))
    assert 1.7 < two / four < 2.2
