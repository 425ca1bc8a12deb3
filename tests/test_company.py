"""Grudges, friends and gossip, and code that writes beliefs and memories."""

import pytest
from worlds import make, reloaded

import animat
from animat import AnimatError


@animat.interaction
def act(me, other):
    deed = me.traits.deed
    me.traits.deed = "none"
    if deed == "hit":
        other.change_need("health", -0.3)
    elif deed == "feed":
        other.change_need("sustenance", 0.3)
    elif deed == "heal":
        other.change_need("health", 0.3)
    elif deed == "rob":
        me.steal(other.held())
    elif deed == "give":
        me.give(me.held(), other)
    elif deed == "loot":
        me.pick_up(me.contents(me.nearest("Chest"))[0])
    elif deed == "slander":
        other.tell(me.nearest("Stone"), "dangerous", by=me)


@animat.behavior
def stranger(me):
    if me.traits.deed != "none":
        me.do(act, me.nearest("Villager"))


def village(population, behaviors=(stranger,), threads=1, **villager):
    mind = {"type": "deliberative", "beliefs": [{"about": "Bush", "that": "edible"}]}
    mind["beliefs"] += [{"about": "Chest", "that": "ours"}]
    deeds = ["none", "hit", "feed", "heal", "rob", "give", "loot", "slander"]
    needs = {"sustenance": {"value": 0.7, "decay": 0}, "health": {"decay": 0}}
    body = {"speed": 0.5, "capacity": 2, "senses": {"sight": 10}}
    templates = {
        "Bush": {"food": {"value": 0.5}},
        "Stone": {},
        "Chest": {"capacity": 5},
        "Bread": {"bulk": 1, "food": {"value": 0.5}},
        "Villager": {**body, "needs": needs, "mind": mind, **villager},
        "Stranger": {**body, "traits": {"deed": {"one_of": deeds, "value": "none"}}, "mind": "stranger"},
    }
    entries = {name: {"template": kind, "at": at} for name, (kind, *at) in population.items()}
    scenario = {"world": {"size": [80, 40]}, "templates": templates, "population": entries}
    return animat.load(scenario, behaviors=list(behaviors), threads=threads)


PAIR = {"Ann": ("Villager", 30, 20), "Sam": ("Stranger", 29.5, 20), "Tom": ("Stranger", 30, 21)}


def opinions(world, name):
    return {(each.about, each.that): each for each in world[name].beliefs if each.by}


def gap(world, one, other):
    return (world[one].position - world[other].position).length


def do(world, deed, ticks=1):
    world["Sam"].set("deed", deed)
    world.step(ticks)


def give_bread(world, name):
    world.create("Bread", name="loaf", at=(1, 1)).put_in(world[name])


def test_one_that_is_harmed_fears_that_individual_alone_and_flees():
    world = village(PAIR)
    do(world, "hit", 30)
    (claim, belief), *others = opinions(world, "Ann").items()
    assert (claim, belief.strength, others) == (("Sam", "dangerous"), pytest.approx(0.6), [])
    assert gap(world, "Ann", "Sam") > 9
    assert "Sam is dangerous (strength 0.60, confidence 1.00, harmed by Sam on tick 1)" in str(
        world.why("Ann")
    )


@pytest.mark.parametrize(("deed", "word"), [("feed", "fed"), ("heal", "helped"), ("give", "fed")])
def test_one_that_is_fed_or_helped_keeps_near_its_friend(deed, word):
    world = village(PAIR)
    give_bread(world, "Sam")
    do(world, deed, 2)
    assert opinions(world, "Ann")["Sam", "friendly"].deed == word
    world["Sam"].place((38, 20))
    world.step(20)
    assert gap(world, "Ann", "Sam") < 2.1 and world.why("Ann").companion == "Sam"


def test_a_grudge_halves_in_the_time_that_memories_fade_and_then_ends():
    world = village(PAIR, speed=0)
    do(world, "hit")
    world.step(1250)
    assert opinions(world, "Ann")["Sam", "dangerous"].strength == pytest.approx(0.3)
    world.step(3000)
    assert opinions(world, "Ann")["Sam", "dangerous"].strength == 0 and not world.why("Ann").goals
    assert [each.strength for each in world["Ann"].beliefs if not each.by] == [1, 1]


def test_a_good_turn_softens_a_grudge():
    world = village(PAIR, speed=0)
    do(world, "hit")
    do(world, "heal")
    assert opinions(world, "Ann")["Sam", "dangerous"].strength == pytest.approx(0.6 * (1 - 0.3))


def test_one_that_is_robbed_keeps_away_from_the_thief():
    world = village(PAIR)
    give_bread(world, "Ann")
    do(world, "rob", 3)
    assert world["loaf"].holder == world["Sam"] and world.why("Ann").attitude == "avoiding"
    world.step(20)
    assert opinions(world, "Ann")["Sam", "dishonest"].deed == "robbed" and gap(world, "Ann", "Sam") > 6


def test_only_those_who_see_an_outsider_take_from_their_store_are_robbed():
    world = village(PAIR | {"chest": ("Chest", 29, 20), "Bo": ("Villager", 60, 20)})
    give_bread(world, "chest")
    do(world, "loot", 2)
    assert [*opinions(world, "Ann")] == [("Sam", "dishonest")] and not opinions(world, "Bo")


@pytest.mark.parametrize("is_friend", [True, False])
def test_it_shares_food_with_a_hungry_friend_and_with_nobody_else(is_friend):
    world = village({"Ann": ("Villager", 30, 20), "Bo": ("Villager", 36, 20)})
    give_bread(world, "Ann")
    world["Bo"].set("speed", 0)
    world["Bo"].set("sustenance", 0.2)
    world["Ann"].tell("Bo", "friendly", 0.8 * is_friend)
    world.step(20)
    assert world.why("Bo").needs["sustenance"] == pytest.approx(0.7 if is_friend else 0.2)
    assert (("Ann", "friendly") in opinions(world, "Bo")) == is_friend


CHAIN = {name: ("Villager", 10 + 2.5 * at, 20) for at, name in enumerate(["Ann", "Bo", "Cy"])}


def test_a_rumor_weakens_with_each_teller_and_repeating_it_adds_nothing():
    world = village(CHAIN | {"Sam": ("Stranger", 70, 20)}, gossip={"every": 1})
    world["Ann"].tell("Sam", "dangerous")
    world.step(100)
    heard = [opinions(world, name)["Sam", "dangerous"] for name in ("Bo", "Cy")]
    assert [(each.by, each.strength) for each in heard] == [("Ann", 0.6), ("Bo", pytest.approx(0.36))]
    assert "told by Bo" in str(world.why("Cy")) and not opinions(world, "Ann")


@pytest.mark.parametrize(("deed", "trust"), [("none", 0.6), ("feed", 0.84), ("hit", 0.24)])
def test_a_claim_counts_by_trust_in_the_teller(deed, trust):
    world = village(PAIR | {"stone": ("Stone", 25, 20)}, speed=0)
    do(world, deed)
    do(world, "slander")
    assert opinions(world, "Ann")["stone", "dangerous"].strength == pytest.approx(trust)


def test_a_hungry_one_goes_to_food_that_it_was_told_of_and_names_the_teller():
    world = village(
        {"Ann": ("Villager", 10, 20), "Bo": ("Villager", 60, 20), "bush": ("Bush", 5, 20)}, gossip=True
    )
    world.step(2)
    world["Ann"].place((58, 20))
    world.step(25)
    world["Bo"].set("sustenance", 0.3)
    world.step(5)
    chosen = world.why("Bo").decision.options[0]
    assert chosen.target == "bush" and chosen.evidence[0].startswith("Ann told it where bush was")
    world.step(130)
    assert world.why("Bo").needs["sustenance"] > 0.5 and [each.by for each in world["Bo"].memories] == [None]


def test_it_all_survives_a_save_and_any_number_of_threads(tmp_path):
    crowd = {f"v{n}": ("Villager", 28 + n % 5, 18 + n // 5) for n in range(20)} | PAIR
    worlds = [village(crowd, threads=threads, gossip={"every": 3}) for threads in (1, 2)]
    for world in worlds:
        do(world, "feed", 5)
    worlds[0].save(tmp_path / "village.animat")
    worlds.append(animat.load(tmp_path / "village.animat", behaviors=[stranger]))
    for world in worlds:
        world["Sam"].place((36, 20))
        world.step(30)
    assert len({world.digest() for world in worlds}) == 1
    assert sum(bool(opinions(worlds[2], name)) for name in crowd) > 10


def scout(me):
    stone = me.nearest("Stone")
    if me.tick == 1:
        me.tell("Stone", "interesting", 0.25)
        me.remember(stone, (3, 4))
    known = me.recall(stone)
    me.traits.noted = me.believes(stone, "interesting") + (0 if known is None else known.place.y)
    if me.tick == 2:
        me.forget(stone)


@pytest.mark.parametrize("compiled", [True, False])
def test_a_mind_that_declares_no_beliefs_can_write_and_read_them(compiled, caplog):
    templates = {"Stone": {}, "Scout": {"senses": {"sight": 9}, "traits": {"noted": 0}, "mind": "scout"}}
    population = {"stone": {"template": "Stone", "at": [5, 7]}, "Sue": {"template": "Scout", "at": [5, 5]}}
    scenario = {"world": {"size": [9, 9]}, "templates": templates, "population": population}
    world, noted = animat.load(scenario, behaviors=[animat.behavior(compiled=compiled)(scout)]), []
    for _ in range(3):
        world.step()
        noted += world.values("Scout", "noted").tolist()
    assert noted == [4.25, 7.25, 0.25] and "uncompiled" not in caplog.text


def test_mistakes_are_named_at_load():
    @animat.behavior
    def stranger(me):
        me.tell(me, "frendly")

    with pytest.raises(AnimatError, match="did you mean 'friendly'"):
        village(PAIR, behaviors=[stranger])
    with pytest.raises(AnimatError, match=r"gossip\.to.*did you mean 'Villager'"):
        village(PAIR, gossip={"to": "Vilager"})


def test_minds_that_use_none_of_it_keep_no_sources():
    s = animat.load("forager")._engine.state
    assert s.belief_sources.nbytes + s.memory_sources.nbytes == 0


def test_a_patch_keeps_who_was_behind_a_belief(tmp_path):
    world = village(PAIR, gossip=True)
    do(world, "hit")
    world.save(tmp_path / "village.animat")
    changes = {"templates.Villager.mind.beliefs": [], "templates.Villager.mind.memory": {"lessons": 20}}
    patched = animat.load(tmp_path / "village.animat", behaviors=[stranger], overrides=changes)
    assert opinions(patched, "Ann")["Sam", "dangerous"].deed == "harmed"


def test_the_colony_learns_of_the_raiders_mostly_by_word_of_mouth_and_survives():
    world = animat.load("colony")
    world.step(1450)
    beliefs = [each for who in world.ids("Colonist") for each in world[int(who)].beliefs]
    deeds = [each.deed for each in beliefs if each.that == "dangerous"]
    assert deeds.count("told") > deeds.count("harmed") > 0
    assert {each.about for each in beliefs if each.by} == {"Grim", "Hask", "Skar"}
    assert len(world["wagon"].contents) > 0 and world.count("Colonist") == 50


def test_a_thief_that_is_carried_off_neither_flees_nor_makes_footsteps():
    world = animat.load("heist", overrides={"population.Uma": None, "population.Vic": None})
    world["Tam"].put_in(world["Gus"])
    decisions, memories = world.on("decision"), world.on("memory")
    world.step(200)
    assert world["Tam"].holder.template == "Cell"
    assert not [each for each in decisions if each.name == "Tam" and each.options]
    assert not [each for each in memories if each.memory.who == "footsteps"]


@animat.behavior(compiled=False)
def quiet(me):
    me.wait(1)


@animat.behavior(compiled=False)
def telling(me):
    me.tell(me.choice(me.all()), "dangerous", 0.5)


@pytest.mark.parametrize("believers", [0, 2])
@pytest.mark.parametrize(("before", "after"), [(quiet, telling), (telling, quiet)])
def test_a_save_opens_with_code_that_has_gained_or_lost_its_telling(before, after, believers):
    def named(behavior):
        behavior = animat.behavior(compiled=False)(behavior.function)
        behavior.name = "live"
        return [behavior]

    templates = {"A": {"mind": "live"}}
    population = {"all": {"template": "A", "count": 3}}
    if believers:
        mind = {"type": "behavior", "run": "live", "memory": {"size": 2, "lessons": 1}, "attention": 2}
        templates["B"] = {"mind": mind | {"beliefs": [{"about": "A", "that": "safe", "strength": 0.7}]}}
        population |= {"few": {"template": "B", "count": believers}, "last": {"template": "A"}}
    world = make(templates, population, behaviors=named(before))
    world.step(2)
    opened = reloaded(world, behaviors=named(after))
    assert [each.beliefs for each in opened] == [each.beliefs for each in world]
    opened.step(2)
    assert all(each.beliefs for each in opened)
