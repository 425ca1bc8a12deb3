import io
from collections import Counter

import numpy as np
import pytest

import animat
from animat import AnimatError, Vec
from animat.core.entities import permute
from animat.space.places import rows_moved

NOTHING, TAKE, DROP, GIVE, EAT, WALK, CHAOS = range(7)
CAPACITY = {"Porter": 2, "Bag": 3, "Chest": 5, "Cat": 0, "Apple": 0, "Anvil": 0, "Tree": 0}
BULK = {"Bag": 1, "Cat": 1, "Apple": 1, "Anvil": 2}


@animat.behavior
def porter(me):
    """Does once what its traits say, or else anything at all."""
    task, thing, other = me.traits.task, me.traits.thing, me.traits.other
    if task == CHAOS:
        task = float(me.randint(TAKE, WALK))
        if me.seen():
            thing, other = me.choice(me.seen()), me.choice(me.seen())
            if me.contents(thing):
                thing = me.choice(me.contents(thing))
        if me.contents() and task != TAKE:
            thing = me.choice(me.contents())
            if me.random() < 0.3:
                other = me.choice(me.contents())
    else:
        me.traits.task = NOTHING
    me.traits.room, me.traits.apple = me.room, me.held("Apple")
    if task == WALK:
        me.move(Vec(1).rotated(me.uniform(0, 360)))
    elif task == DROP:
        me.put_down(thing)
    elif thing is not None:
        if task == TAKE:
            me.pick_up(thing)
        elif task == EAT:
            me.eat(thing)
        elif task == GIVE and other is not None:
            me.give(thing, other)


def yard(seed=0, task=NOTHING, population=None, **options):
    templates = {name: {"capacity": room, "bulk": BULK.get(name)} for name, room in CAPACITY.items()}
    templates["Apple"]["food"] = {"value": 0.25}
    templates["Cat"]["speed"] = 1
    templates["Porter"] |= {
        "speed": 1,
        "senses": {"sight": 1.2},
        "needs": {"sustenance": {"value": 0.5}},
        "traits": {"task": task, "thing": "nobody", "other": "nobody", "room": 0, "apple": "nobody"},
        "mind": "porter",
    }
    scenario = {"world": {"size": [30, 30]}, "templates": templates, "population": population or {}}
    return animat.load(scenario, seed=seed, **{"behaviors": [porter], **options})


def spawn(world, *templates):
    return [world.spawn(template, at=(5, 5)) for template in templates]


def ask(who, task, thing=None, other=None):
    who.set("task", task)
    for name, value in (("thing", thing), ("other", other)):
        who.set(name, value or "nobody")


def do(world, who, *task):
    ask(who, *task)
    world.step()
    return repr(who.outcome)


def test_a_thing_is_taken_carried_out_of_sight_and_put_down():
    world = yard()
    ann, bob, apple = spawn(world, "Porter", "Porter", "Apple")
    events = []
    world.on("outcome", lambda event: events.append(event.text))
    assert do(world, ann, TAKE, apple) == "pick_up done"
    assert (ann.contents, apple.holder, bob.seen("Apple")) == ([apple], ann, [])
    ann.go_to((8, 5))
    for _ in range(3):
        world.step()
        assert apple.position == ann.position
    assert ann.get("room") == 1
    assert do(world, ann, DROP) == "put_down done"
    assert (ann.contents, apple.holder, apple.position, ann.seen()) == ([], None, (8, 5, 0), [apple])
    assert events[0] == f"picks up {apple.name}"


def test_each_refusal_has_its_reason():
    world = yard()
    ann, bob, tree, anvil, apple, bag, sack = spawn(
        world, "Porter", "Porter", "Tree", "Anvil", "Apple", "Bag", "Bag"
    )
    assert do(world, ann, TAKE, tree) == "pick_up failed: not portable"
    assert do(world, ann, TAKE, world.spawn("Apple", at=(9, 9))) == "pick_up failed: out of reach"
    assert do(world, ann, DROP) == "put_down failed: not held"
    assert do(world, ann, GIVE, apple, bob) == "give failed: not held"
    assert do(world, ann, TAKE, bag) == "pick_up done"
    assert do(world, ann, TAKE, anvil) == "pick_up failed: full"
    assert do(world, ann, GIVE, bag, tree) == "give failed: full"
    sack.put_in(bag)
    apple.put_in(sack)
    assert do(world, ann, GIVE, bag, bag) == "give failed: inside itself"
    assert do(world, ann, GIVE, bag, sack) == "give failed: inside itself"
    assert do(world, bob, TAKE, apple) == "pick_up failed: taken"
    assert do(world, bob, EAT, apple) == "eat failed: taken"
    assert do(world, ann, GIVE, bag, bob) == "give done"
    assert do(world, bob, EAT, apple) == "eat done"
    assert (bob.need("sustenance"), apple.alive, sack.contents) == (0.75, False, [])


def test_a_chest_is_open_to_all():
    world = yard()
    ann, chest, apple = spawn(world, "Porter", "Chest", "Apple")
    apple.put_in(chest)
    assert do(world, ann, TAKE, apple) == "pick_up done"
    assert do(world, ann, GIVE, apple, chest) == "give done"
    assert chest.contents == [apple]


def test_hands_and_mouths_draw_lots_together():
    winners = Counter()
    for seed in range(90):
        world = yard(seed)
        *rivals, apple = spawn(world, "Porter", "Porter", "Porter", "Apple")
        for rival, task in zip(rivals, (TAKE, TAKE, EAT), strict=True):
            ask(rival, task, apple)
        world.step()
        assert sorted(rival.outcome.reason for rival in rivals) == ["none", "taken", "taken"]
        winners.update(at for at, rival in enumerate(rivals) if rival.outcome.done)
    assert min(winners[at] for at in range(3)) >= 18


def test_the_dead_drop_what_they_held():
    world = yard()
    ann, bob, bag, apple = spawn(world, "Porter", "Porter", "Bag", "Apple")
    apple.put_in(bag)
    bag.put_in(ann)
    world.place([ann.id, bob.id], [(20, 20), (20, 21)])
    world.remove(ann)
    assert (bag.holder, apple.holder, apple.position, bob.seen()) == (None, bag, (20, 20, 0), [bag])


def test_a_held_creature_cannot_walk_and_a_taken_thing_is_not_chased():
    world = yard()
    ann, cat = spawn(world, "Porter", "Cat")
    dog = world.spawn("Cat", at=(25, 5))
    dog.follow(cat)
    do(world, ann, TAKE, cat)
    assert repr(dog.outcome) == "follow failed: taken"
    cat.go_to((5.5, 5))
    world.step()
    assert (repr(cat.outcome), cat.position) == ("go_to failed: immobile", (5, 5, 0))


def test_the_host_cannot_break_the_rules():
    world = yard()
    bag, sack, tree, anvil, other = spawn(world, "Bag", "Bag", "Tree", "Anvil", "Anvil")
    sack.put_in(bag)
    anvil.put_in(bag)
    before = world.digest()
    for thing, into, cause in ((bag, sack, "itself"), (tree, bag, "no bulk"), (other, bag, "no room")):
        with pytest.raises(AnimatError, match=cause):
            thing.put_in(into)
    assert world.digest() == before
    sack.place((1, 1))
    assert bag.contents == [anvil]


def test_a_snapshot_with_a_loop_of_holders_is_refused():
    world = yard()
    bag, sack = spawn(world, "Bag", "Bag")
    world._engine.state.holder[:2, 0] = sack.id, bag.id
    world.save(file := io.BytesIO())
    with pytest.raises(AnimatError, match="inside itself"):
        animat.load(io.BytesIO(file.getvalue()), behaviors=[porter])


def bazaar(size=25, **options):
    within = [[0, 0], [size**0.5] * 2]
    population = {name: {"template": name, "count": size, "within": within} for name in CAPACITY}
    return yard(3, CHAOS, population, **options)


def test_nothing_is_lost_doubled_or_overfilled():
    world, meals, moved = bazaar(), [], Counter()
    world.on("meal", meals.append)
    world.on("outcome", lambda event: moved.update([(event.action, event.status)]))
    everything = [world[int(who)] for name in CAPACITY for who in world.ids(name)]
    for _ in range(12):
        world.step(5)
        living = [each for each in everything if each.alive]
        assert len(living) + len(meals) == len(everything)
        reached = [each for each in living if each.holder is None]
        for each in reached:
            reached += each.contents
            assert sum(BULK[thing.template] for thing in each.contents) <= CAPACITY[each.template]
            assert all(thing.position == each.position for thing in each.contents)
        assert sorted(each.id for each in reached) == [each.id for each in living]
    assert min(moved[action, "done"] for action in ("pick_up", "put_down", "give", "eat")) > 0


def test_one_digest_however_it_is_run():
    plain = animat.behavior(porter.function, compiled=False)
    worlds = [bazaar(), bazaar(behaviors=[plain]), bazaar()]
    for world in worlds:
        world.step(20)
    worlds[2].save(file := io.BytesIO())
    worlds[2] = animat.load(io.BytesIO(file.getvalue()), behaviors=[porter])
    s = worlds[2]._engine.state
    permute(s, np.random.default_rng(0).permutation(s.entities), np.arange(s.entities))
    rows_moved(s)
    for world in worlds:
        world.step(20)
    assert len({world.digest() for world in worlds}) == 1
    crowds = [bazaar(900, threads=threads) for threads in (1, 2)]
    for world in crowds:
        world.step(10)
    assert crowds[0].digest() == crowds[1].digest()
