"""Changes to others are refused at load, compiled or not, and handles serve as keys."""

import logging

import networkx as nx
import pytest
from worlds import make

import animat
from animat import AnimatError


def load(body):
    scope = {}
    exec(compile("def act(me):\n    " + body.replace("\n", "\n    "), "model.py", "exec"), scope)
    act = animat.behavior(compiled=False)(scope["act"])
    template = {"mind": "act", "senses": {"sight": 9}, "traits": {"v": 0, "pal": "nobody"}}
    return make({"A": template}, {"all": {"template": "A", "count": 3}}, (1, 1), [act])


@pytest.mark.parametrize(
    "body",
    [
        "me.nearest().traits.v = 1",
        "company = me.here()\nif company:\n    me.choice(company).traits.v += 1",
        "for other in me.seen('A'):\n    other.traits.v -= me.traits.v",
        "prey = min(me.within(2), key=lambda o: o.traits.v)\nprey.die()",
        "me.all()[0].forward(1)",
    ],
)
def test_an_uncompiled_change_to_another_is_refused_at_load(body):
    with pytest.raises(
        AnimatError, match=rf"model.py:{body.count(chr(10)) + 2}: .*give its phase an `order`"
    ):
        load(body)


@pytest.mark.parametrize(
    "body",
    [
        "me.traits.pal = me.nearest()\nme.traits.v = 1 + 0 * me.nearest().traits.v",
        "who = me if me.tick else me.nearest()\nwho.traits.v = 1",
        "who = me.nearest()\nwho = me\nwho.traits.v = 1",
        "(me or me.nearest()).traits.v = 1",
        "for who in [me, me.nearest()][:1]:\n    who.traits.v = 1",
        "who, other = me, me.nearest()\nwho.traits.v = 1",
        "box = type('Box', (), {'agent': me, 'near': me.seen()})\nbox.agent.traits.v = 1",
    ],
)
def test_a_change_to_itself_under_another_name_is_not(body):
    world = load(body)
    world.step()
    assert world.values("A", "v").tolist() == [1, 1, 1]


@animat.behavior
def explore(me):
    distance, frontier, visits = {me: 0}, [me], {me.tile: 0}
    tiles = set()
    while frontier:
        node = frontier.pop(0)
        tiles.add(node.tile)
        visits[node.tile] = visits.get(node.tile, 0) + 1
        for other in node.linked("tie"):
            if other not in distance:
                distance[other] = distance[node] + 1
                frontier.append(other)
    me.traits.total, me.traits.tiles = sum(distance.values()), len(tiles)
    me.traits.company = visits[me.tile] - len({other for other in me.here()})  # noqa: C416
    if me.tick == 2:
        me.traits.total = visits[me.tile_at((-1, -1))]


def test_entities_and_tiles_compile_as_keys(caplog):
    with caplog.at_level(logging.WARNING):
        world = make(
            {"A": {"traits": {"total": 0, "tiles": 0, "company": 0}}},
            {"all": {"template": "A", "count": 30}},
            (5, 5),
            [explore],
            links={"tie": {"network": {"type": "small_world", "degree": 4, "rewire": 0.2}}},
            phases=[{"who": "A", "mind": "explore", "order": "id"}],
        )
    assert "uncompiled" not in caplog.text
    world.step()
    lengths = dict(nx.all_pairs_shortest_path_length(world.graph("tie")))
    assert world.values("A", "total").tolist() == [sum(lengths[who].values()) for who in world.ids()]
    assert {*world.values("A", "tiles")} == {len({(int(x), int(y)) for x, y, *_ in world.positions()})}
    assert {*world.values("A", "company")} == {1}
    with pytest.raises(AnimatError, match="KeyError"):
        world.step()
