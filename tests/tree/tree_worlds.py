"""Leaves that the tests of trees share, since each new one compiles."""

import pytest
from worlds import make

import animat
from animat import Other, Vec, tree
from animat.tree import Out

PRIME = 1_000_003


def script(who, leaf, tick):
    """0, 1 or 2, for failure, success or running."""
    return (who * 7919 + leaf * 104_729 + tick * tick * 1_299_709 + leaf * tick * who * 31) % PRIME % 7 % 3


@animat.behavior
def scripted(me, leaf: int):
    me.traits.log = (me.traits.log * 131 + leaf) % PRIME
    result = script(me.id, leaf, me.tick)
    return tree.RUNNING if result == 2 else result


@animat.behavior
def count_halt(me):
    me.traits.halts += 1
    me.stop()


@animat.behavior
def walk(me, spot):
    me.go_to(spot)


@animat.behavior
def fox_in_sight(me):
    return me.nearest("Fox")


@animat.behavior
def note(me, who: Other, place: Out[Vec], seen: Out[Other], times: Out[float], close: Out[bool], scale=2.0):
    place.value, seen.value, close.value = who.position * scale, who, me.distance(who) < 5
    times.value += 1 / me.traits.hp


LEAVES = [scripted, count_halt, walk, fox_in_sight, note]
TRAITS = {"log": 0, "halts": 0, "hp": 1, "home": [2, 10], "alarmed": False}


def bot(root=None, **mind):
    mind = {"type": "tree", **({} if root is None else {"root": root}), **mind}
    return {"speed": 1, "senses": {"sight": 12}, "traits": TRAITS, "mind": mind}


def alone(template, others=None, population=None, behaviors=(), **rest):
    """A world with the creature A at (10, 10). A tick is a 60th of a second."""
    template = template if "speed" in template else bot(template)
    templates = {"Bot": template, "Fox": {}, **(others or {})}
    people = {"A": {"template": "Bot", "at": [10, 10]}, **(population or {})}
    return make(templates, people, (40, 40), [*LEAVES, *behaviors], **rest)


def history(world, ticks, read=lambda why: why.status):
    found = []
    for _ in range(ticks):
        world.step()
        found.append(read(world.why("A")))
    return found


def refusal(load, *arguments, **options):
    with pytest.raises(animat.AnimatError) as caught:
        load(*arguments, **options)
    return str(caught.value)


def members(world, template):
    return [world[who] for who in world.ids(template).tolist()]
