"""Templates that differ in their width and their ground, and live code that changes the ground."""

import io

import networkx as nx
import pytest

import animat
from animat import AnimatError

LEGEND = {"~": {"terrain": "water", "blocks_feet": True}, ",": {"terrain": "mud", "cost": 5}}
GROUNDS = {
    "Hen": {},
    "Duck": {"crosses": "water", "cost": {"water": 0.5}},
    "Fish": {"only": "water"},
    "Crow": {"flies": True},
    "Ghost": {"crosses": "solid"},
    "Cart": {"never": "mud"},
}
TEMPLATES = {name: {"speed": 1, "ground": ground} for name, ground in GROUNDS.items()}


def drawn(*rows, templates=TEMPLATES, behaviors=(), **rest):
    world = {"map": {"text": list(rows), "legend": LEGEND}}
    return animat.load({"world": world, "templates": templates} | rest, behaviors=behaviors)


def ticks_to(world, walker, place):
    walker.go_to(place)
    for tick in range(1, 200):
        world.step()
        if not walker.busy:
            return tick if walker.outcome.done else walker.outcome.reason
    raise AssertionError("it never arrived")


@pytest.mark.parametrize(
    ("row", "ticks"),
    [
        (".~~~~.", {"Duck": 3, "Crow": 5, "Ghost": 5}),
        (".,,,,.", {"Hen": 21, "Duck": 21, "Crow": 5, "Ghost": 6}),
        ("..##..", {"Ghost": 5}),
    ],
)
def test_each_template_crosses_its_own_ground_at_its_own_cost(row, ticks):
    world = drawn(row, "######", "~,####")
    for name in GROUNDS.keys() - {"Fish"}:
        assert ticks_to(world, world.spawn(name, at=(0.5, 0.5)), (5.5, 0.5)) == ticks.get(name, "unreachable")


def test_a_fish_is_put_in_water_keeps_to_it_and_follows_a_change_of_it():
    world = drawn("~.~", "~.~", "~~~", ",..")
    world.scatter("Fish", 60)
    x, y = world.positions()[:, :2].astype(int).T
    assert len({*zip(x, y, strict=True)}) == 7 and (world.terrain.get("terrain")[y, x] == "water").all()
    with pytest.raises(AnimatError, match="ground that it cannot cross"):
        world.spawn("Fish", at=(1.5, 0.5))
    fish = world.spawn("Fish", at=(0.5, 0.5))
    assert ticks_to(world, fish, (2.5, 0.5)) == 5
    assert ticks_to(world, fish, (1.5, 0.5)) == "unreachable"
    world.terrain.set_tile(1, 0, terrain="water")
    world.save(file := io.BytesIO())
    world = animat.load(io.BytesIO(file.getvalue()))
    fish = world[fish.id]
    assert ticks_to(world, fish, (0.5, 0.5)) == 2
    fish.place((2.5, 0.5))
    world.terrain.set_tile(2, 0, terrain="mud")
    assert fish.position[:2] in ((1.5, 0.5), (2.5, 1.5))


def test_a_body_too_wide_for_any_way_is_told_so():
    templates = {name: {"speed": 0.5, "radius": radius} for name, radius in (("Boy", 0.4), ("Ox", 0.9))}
    world = drawn("....#....", "....#....", ".........", "....#....", "....#....", templates=templates)
    assert ticks_to(world, world.spawn("Boy", at=(3, 0.5)), (8, 4)) < 20
    ox = world.spawn("Ox", at=(1.5, 3))
    assert ticks_to(world, ox, (7, 1.5)) == "unreachable"
    world.terrain.set_tile(4, 3, solid=False)
    assert ticks_to(world, ox, (7, 1.5)) < 20


@pytest.mark.parametrize(
    ("ground", "message"),
    [
        ({"crosses": "watre"}, "templates.A.ground: .*did you mean 'water'"),
        ({"never": "mud", "cost": {"mud": 2}}, "'mud' is under `never`"),
        ({"cost": {"mud": 0}}, "cost.mud"),
    ],
)
def test_a_mistake_in_ground_is_refused(ground, message):
    with pytest.raises(AnimatError, match=message):
        drawn(".~,", templates={"A": {"ground": ground}})


@pytest.mark.parametrize("compiled", [True, False])
def test_live_code_builds_walls_and_sets_costs_which_routes_follow(compiled):
    @animat.interaction(compiled=compiled)
    def build(me):
        me.tile_at((3, 0)).solid = me.tick < 20
        me.tile_at((3, 1)).cost = 3

    @animat.behavior(compiled=compiled)
    def builder(me):
        me.do(build)

    templates = {"Hen": {"speed": 1}, "Mason": {"mind": "builder"}}
    scenario = {"world": {"size": [7, 2]}, "templates": templates}
    world = animat.load(scenario, behaviors=[builder])
    world.spawn("Mason", at=(6, 1))
    hen, buried = world.spawn("Hen", at=(0.5, 0.5)), world.spawn("Hen", at=(3.1, 0.5))
    assert ticks_to(world, hen, (6.5, 0.5)) == 9
    assert buried.position == (2.5, 0.5, 0) and world.terrain.tile(3, 0)["solid"]
    world.step(11)
    assert ticks_to(world, hen, (0.5, 0.5)) == 6


def test_code_that_runs_together_may_not_build():
    @animat.behavior(compiled=False)
    def builder(me):
        me.tile.solid = True

    with pytest.raises(AnimatError, match="read-only in code that runs together"):
        drawn("..", templates={"Mason": {"mind": "builder"}}, behaviors=[builder])


def test_the_nodes_of_a_graph_stand_on_their_own_ground():
    world, graph = drawn(".~~,,", links={"knows": {}}), nx.Graph()
    graph.add_node("one", pos=(1.5, 0.5))
    assert world[world.add_graph("knows", graph, template="Fish")[0]].position.x == 1.5
    graph.add_node("two", pos=(3.5, 0.5))
    with pytest.raises(AnimatError, match="on ground that it cannot cross"):
        world.add_graph("knows", graph, template="Fish")
    assert world.count("Fish") == 1
