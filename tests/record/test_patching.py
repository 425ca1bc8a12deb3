"""What a patch keeps, changes and refuses."""

import copy
import io
import json
import subprocess
import sys

import numpy as np
import pytest
import yaml

import animat
from animat import AnimatError, PatchRefused, keylock
from animat.engine.patching.names import NameChanges
from animat.minds.deliberative.plans.patching import _count_again

VALLEY = {
    "world": {"size": [20, 20]},
    "params": {"pace": 0.25, "damage": 1},
    "globals": {"day": 0, "rate": 2, "motto": {"type": "str", "value": "onward"}},
    "links": {"bond": {"traits": {"weight": 1}, "pairs": [["ann", "bob"], ["ann", "rex", {"weight": 7}]]}},
    "layers": {"grass": 3},
    "templates": {
        "Animal": {"speed": "$pace", "reach": 2},
        "Goat": {
            "extends": "Animal",
            "capacity": 2,
            "needs": {"sustenance": {"decay": 0.01}},
            "traits": {
                "hp": {"type": "int", "value": 3},
                "mood": {"one_of": ["calm", "angry"], "value": "calm"},
                "title": {"type": "str", "value": "kid"},
                "luck": {"uniform": [0, 1]},
            },
        },
        "Wolf": {"extends": "Animal", "reach": 3, "capacity": 1},
        "Bell": {"bulk": 1},
    },
    "population": {
        "rex": {"template": "Wolf", "at": [9, 9]},
        "ann": {"template": "Goat", "at": [1, 1]},
        "bob": {"template": "Goat", "at": [2, 2], "traits": {"hp": 9, "mood": "angry", "title": "elder"}},
        "bell": {"template": "Bell", "inside": "rex"},
    },
    "timeline": [{"tick": 20, "who": "ann", "set": {"hp": 1}}],
}
HUNT = {
    "world": {"size": [20, 20]},
    "stimuli": {"howl": {"type": "sound", "decay": 0.1}, "musk": {"type": "scent", "half_life": 50}},
    "templates": {
        "Bush": {"food": {"value": 0.1, "portions": 50}},
        "Wolf": {"emits": {"howl": 5, "musk": 5}},
        "Deer": {
            "speed": 0.2,
            "senses": {"sight": 8, "hears": {"howl": 0.1}},
            "needs": {"sustenance": {"value": 0.3, "decay": 0.001}},
            "mind": {
                "type": "deliberative",
                "beliefs": [
                    {"about": "Bush", "that": "edible", "strength": 0.9},
                    {"about": "gray", "that": "dangerous", "strength": 0.5},
                    {"about": "howl", "that": "dangerous", "strength": 0.2},
                ],
            },
        },
    },
    "population": {
        "doe": {"template": "Deer", "at": [5, 5]},
        "gray": {"template": "Wolf", "at": [11, 5]},
        "bush": {"template": "Bush", "at": [3, 8]},
    },
}
INN = {
    "world": {"size": [5, 5]},
    "templates": {
        "Guest": {
            "mind": {
                "type": "keylock",
                "keys": {
                    "letter": {
                        "lasts": "forever",
                        "holds": 2,
                        "from_game": True,
                        "fields": {"to": ["ann", "bob"], "x": []},
                    }
                },
                "executables": {"rest": {"action": "wait", "when": "letter"}},
            }
        }
    },
    "population": {"guest": {"template": "Guest", "at": [1, 1]}},
}


def edited(scenario, changes):
    """None removes a key."""
    scenario = copy.deepcopy(scenario)
    for path, value in changes.items():
        *steps, last = path.split(".")
        node = scenario
        for step in steps:
            node = node[int(step)] if isinstance(node, list) else node.setdefault(step, {})
        node.pop(last) if value is None else node.update({last: value})
    return scenario


def renamed(scenario, **names):
    text = json.dumps(scenario)
    for old, new in names.items():
        text = text.replace(f'"{old}"', f'"{new}"')
    return json.loads(text)


def reloaded(world, **options):
    world.save(file := io.BytesIO())
    return animat.load(io.BytesIO(file.getvalue()), threads=1, **options)


def losses(world, scenario, **options):
    with pytest.raises(PatchRefused) as refusal:
        world.patched(scenario, **options)
    assert all(path in str(refusal.value) for path in refusal.value.losses)
    return refusal.value.losses


@pytest.fixture
def valley():
    world = animat.load(VALLEY, seed=4, threads=1)
    world["ann"].go_to((15, 1))
    world.globals["day"] = 5
    world.terrain.set_tile(0, 0, grass=1)
    world.step(10)
    return world


@pytest.fixture
def hunt():
    world = animat.load(HUNT, threads=1)
    world.step(12)
    return world


def test_a_changed_number_reaches_only_those_who_had_the_old_one(valley):
    changes = {
        "templates.Goat.traits.hp.value": 5,
        "templates.Goat.traits.mood": {"one_of": ["sleepy", "angry", "calm"], "value": "sleepy"},
        "templates.Goat.traits.title.value": "goat",
        "templates.Goat.traits.luck": 0.5,
        "links.bond.traits.weight": 2,
        "layers.grass": 8,
        "globals.day": 1,
        "globals.rate": 3,
        "globals.motto.value": "upward",
    }
    world = reloaded(valley, patch=edited(VALLEY, changes))
    assert [world.values("Goat", name).tolist() for name in ("hp", "mood", "title")] == [
        [5, 9],
        ["sleepy", "angry"],
        ["goat", "elder"],
    ]
    assert np.array_equal(world.values("Goat", "luck"), valley.values("Goat", "luck"))
    assert sorted(weight for *_, weight in world.graph("bond").edges(data="weight")) == [2, 7]
    assert world.terrain.get("grass")[0, :2].tolist() == [1, 8]
    assert dict(world.globals) == {"day": 5, "rate": 3, "motto": "upward"}
    assert (world.seed, world.tick) == (4, 10)


def test_overrides_follow_params_and_inheritance_and_a_walk_goes_on(valley):
    valley["bob"].set("speed", 0.1)
    world = reloaded(valley, overrides={"params.pace": 0.5, "templates.Animal.reach": 4})
    assert world.values("Animal", "speed").tolist() == [0.5, 0.5, 0.1]
    assert world.values("Animal", "reach").tolist() == [3, 4, 4]
    world.step(2)
    assert world["ann"].position.x == pytest.approx(1 + 10 * 0.25 + 2 * 0.5)
    assert reloaded(world, overrides={"params.pace": 1})["rex"].get("speed") == 1


def test_a_param_that_was_set_in_the_run_yields_only_to_an_override(valley):
    valley.params["damage"] = 5
    assert valley.patched(edited(VALLEY, {"params.damage": 2})).params["damage"] == 5
    assert reloaded(valley, overrides={"params.damage": 2}).params["damage"] == 2


def test_needs_and_lifespans_run_on_at_their_new_rates(valley):
    changes = {"templates.Goat.needs.sustenance.decay": 0.1, "templates.Wolf.lifespan": 13}
    world = valley.patched(overrides=changes | {"templates.Goat.needs.air": {"decay": 0.02, "fatal": True}})
    assert world.values("Goat", "sustenance") == pytest.approx([0.9, 0.9])
    deaths = world.on("death")
    world.step(12)
    assert [(each.tick, each.name) for each in deaths] == [(13, "rex"), (19, "ann"), (19, "bob")]
    assert world["ann"].get("air") == pytest.approx(1 - 9 * 0.02)


def test_what_is_new_starts_as_in_a_newcomer(valley):
    new = {
        "templates.Goat.traits.aim": [1, 2],
        "templates.Goat.traits.bag": {"type": "list", "value": [1]},
        "templates.Goat.traits.coat": {"one_of": ["black", "white"], "value": "white"},
        "templates.Goat.traits.dice": {"type": "int", "uniform": [4, 6]},
        "templates.Ant": {"speed": 3},
        "layers.biome": {"one_of": ["bog", "fen"], "weights": [1, 1]},
        "globals.census": {"uniform": [1, 2]},
        "links.ask": {"network": {"type": "complete", "among": "Goat"}},
    }
    world, fresh = valley.patched(edited(VALLEY, new)), animat.load(edited(VALLEY, new), seed=4)
    for name in ("aim", "bag", "coat"):
        assert world["ann"].get(name) == fresh["ann"].get(name)
    assert {*world.values("Goat", "dice")} <= {4, 5, 6}
    assert np.array_equal(world.terrain.get("biome"), fresh.terrain.get("biome"))
    assert world.globals["census"] == fresh.globals["census"]
    assert [*world.graph("ask").edges] == [*fresh.graph("ask").edges]
    assert world.spawn("Ant").get("speed") == 3


def test_a_new_trait_needs_a_value_or_a_question(valley):
    with pytest.raises(PatchRefused, match=r"templates.Goat.traits.age: give it a value"):
        valley.patched(overrides={"templates.Goat.traits.age": {"type": "int"}})
    world = valley.patched(overrides={"templates.Wolf.traits.age": {"type": "int", "ask": True}})
    world.answer(world.questions[0], 7)
    assert world["rex"].get("age") == 7


LOSSY = {
    "templates.Wolf": None,
    "population.rex": None,
    "population.bell": None,
    "population.bob.traits": None,
    "templates.Goat.needs": None,
    "templates.Goat.traits.luck": {"type": "bool", "value": True},
    "templates.Goat.traits.hp": None,
    "templates.Goat.traits.mood.one_of": ["calm", "glad"],
    "globals.day": None,
    "layers.grass": None,
    "links.bond": {},
    "timeline": [],
}


def test_all_that_would_be_lost_is_listed_and_can_be_dropped(valley):
    valley.schedule(30, spawn="Wolf")
    valley["ann"].set("luck", 3)
    valley["bob"].link("bond", "bell")
    digest, lost = valley.digest(), losses(valley, edited(VALLEY, LOSSY))
    assert [*lost] == [
        "globals.day",
        "layers.grass",
        "links.bond.traits.weight",
        "needs.sustenance",
        "templates.Wolf",
        "timeline",
        "traits.hp",
        "traits.luck",
        "traits.mood.angry",
    ]
    assert valley.digest() == digest
    world = valley.patched(edited(VALLEY, LOSSY), drop=lost)
    assert ([each.name for each in world], world.timeline) == (["ann", "bob", "bell"], [])
    assert (world["bob"].get("mood"), world["ann"].get("luck"), world["bell"].holder) == ("calm", True, None)
    assert [*world.graph("bond").edges] == [(2, 3), (3, 4)]
    twin = reloaded(world)
    for each in (world, twin):
        each.step(120)
    assert world.digest() == twin.digest() and world.count() == 3


def test_a_value_outside_new_limits_is_a_loss(valley):
    narrower = edited(VALLEY, {"templates.Goat.traits.hp.max": 5, "population.bob.traits.hp": None})
    assert [*losses(valley, narrower)] == ["traits.hp"]
    assert valley.patched(narrower, drop=["traits.hp"]).values("Goat", "hp").tolist() == [3, 3]


def test_renames_keep_everything(valley):
    names = {"Goat": "Zebu", "hp": "vigor", "angry": "cross", "day": "year", "grass": "moss", "bond": "tie"}
    names |= {"title": "rank", "weight": "pull"}
    sections = (
        "templates",
        "traits",
        "traits.mood",
        "globals",
        "layers",
        "links",
        "traits",
        "links.bond.traits",
    )
    rename = {f"{section}.{old}": new for section, (old, new) in zip(sections, names.items(), strict=True)}
    world = reloaded(valley, patch=renamed(VALLEY, **names), rename=rename)
    assert [world["bob"].get(name) for name in ("vigor", "mood", "rank")] == [9, "cross", "elder"]
    assert (world.globals["year"], world.terrain.get("moss")[0, 0]) == (5, 1)
    assert world.graph("tie").edges[1, 2] == {"pull": 7}
    assert [each.command for each in world.timeline] == [{"who": "ann", "set": {"vigor": 1}}]
    # One call serves the saves of both versions.
    assert reloaded(world, patch=renamed(VALLEY, **names), rename=rename).digest() == world.digest()
    back = {f"{section}.{new}": old for section, (old, new) in zip(sections, names.items(), strict=True)}
    back["links.tie.traits.pull"] = back.pop("links.bond.traits.pull")
    assert world.patched(VALLEY, rename=back).digest() == valley.digest()


def test_templates_can_be_merged(valley):
    merged = edited(VALLEY, {"templates.Wolf": None, "population.rex.template": "Goat"})
    rex = valley.patched(merged, rename={"templates.Wolf": "Goat"})["rex"]
    assert (rex.template, rex.get("hp"), rex.get("reach"), rex.get("sustenance")) == ("Goat", 3, 2, 1)
    assert [each.name for each in rex.contents] == ["bell"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rename": {"templates.Wolf": "Dgo"}}, "rename templates.Wolf: unknown name 'Dgo'"),
        ({"rename": {"templates.Wolff": "Dog"}}, "did you mean 'Wolf'"),
        ({"rename": {"Wolf": "Goat"}}, "unknown section 'Wolf'"),
        ({"rename": {"traits.hp": "luck"}}, "two of the saved traits"),
        ({"rename": ["templates.Wolf"]}, "rename must be a dict"),
        ({"drop": 3}, "drop must be a list"),
        ({"patch": 3}, "a patch is a scenario's name"),
        ({"patch": "nowhere.yaml"}, "no such file"),
        ({"patch": VALLEY, "seed": 1}, "no seed"),
        ({"overrides": {"templates.Goat.sped": 1}}, "did you mean 'speed'"),
        ({"overrides": {"world.size": [30, 30]}}, "world.size: it was 20 by 20"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(valley, options, message):
    with pytest.raises(AnimatError, match=message):
        reloaded(valley, **options)


def test_only_a_saved_world_takes_a_patch():
    with pytest.raises(AnimatError, match="for a saved world"):
        animat.load(VALLEY, patch=VALLEY)


def test_the_timeline_follows_the_scenario_and_keeps_a_games_entries(valley):
    valley.schedule(25, who="bob", set={"hp": 2})
    entries = [{"tick": tick, "who": "ann", "set": {"hp": 4}} for tick in (5, 22)]
    world = valley.patched(edited(VALLEY, {"timeline": entries}))
    assert [(each.tick, each.command["set"]["hp"]) for each in world.timeline] == [(22, 4), (25, 2)]


def test_a_mind_keeps_what_it_knows_when_all_is_renumbered(hunt):
    names = {"Wolf": "Akela", "howl": "yowl"}
    scenario = renamed(HUNT, **names)
    scenario["population"] = {"more": {"template": "Bush", "count": 5}} | scenario["population"]
    scenario["stimuli"] |= {"bark": "sound", "dung": "pheromone"}
    world = hunt.patched(scenario, rename={"templates.Wolf": "Akela", "stimuli.howl": "yowl"})
    for part in ("memories", "beliefs"):
        before = repr(getattr(hunt["doe"], part))
        assert "gray" in before and "howl" in before
        assert repr(getattr(world["doe"], part)) == before.replace("Wolf", "Akela").replace(
            "howl', id=-1", "yowl', id=-4"
        ).replace("howl", "yowl")
    for each in (hunt, world):
        each.step(20)
    assert np.array_equal(world.positions(), hunt.positions())
    for type, old, new in (("sound", "howl", "yowl"), ("scent", "musk", "musk")):
        assert (
            np.array_equal(world.senses.grid(type, new), grid := hunt.senses.grid(type, old)) and grid.any()
        )


def test_innate_beliefs_follow_the_template(hunt):
    beliefs = [
        {"about": "Wolf", "that": "harmful"},
        {"about": "gray", "that": "dangerous", "strength": 0.75},
        {"about": "Bush", "that": "edible", "strength": 0.9},
    ]
    world = hunt.patched(edited(HUNT, {"templates.Deer.mind.beliefs": beliefs}))
    innate = [(each.about, each.that, round(each.strength, 2)) for each in world["doe"].beliefs][:3]
    assert innate == [("Wolf", "harmful", 1), ("gray", "dangerous", 0.75), ("Bush", "edible", 0.9)]
    assert all(each.about != "howl" for each in world["doe"].beliefs)


def test_what_is_dropped_is_forgotten(hunt):
    gone = dict.fromkeys(("templates.Wolf", "population.gray", "stimuli", "templates.Deer.senses.hears"))
    scenario = edited(HUNT, gone | {"templates.Deer.mind.beliefs": [{"about": "Bush", "that": "edible"}]})
    lost = losses(hunt, scenario)
    assert [*lost] == ["stimuli.howl", "stimuli.musk", "templates.Wolf"]
    world = hunt.patched(scenario, drop=lost)
    assert "Wolf" not in f"{world['doe'].memories} {world['doe'].percepts} {world.why('doe')}"
    meals = world.on("meal")
    world.step(60)
    assert [*meals]


def test_a_mind_can_be_given_and_taken_away(hunt, caplog):
    mindless = hunt.patched(edited(HUNT, {"templates.Deer.mind": None}))
    assert "templates.Deer: its deliberative mind is gone" in caplog.text
    mindless.step(2)
    world = mindless.patched(HUNT)
    assert [each.about for each in world["doe"].beliefs] == ["Bush", "gray", "howl"]
    world.step(3)
    assert world["doe"].memories


def test_keys_keep_their_payloads_by_field_and_word():
    inn = animat.load(INN, threads=1)
    keylock.neuron(inn["guest"]).add("letter", {"to": "bob", "x": 4, "seal": "wax"})
    inn.step(2)
    mind = "templates.Guest.mind"
    changes = {
        f"{mind}.keys.letter.fields": {"bent": [], "to": ["abe", "ann", "bob"], "x": []},
        f"{mind}.keys.coin": {"lasts": "forever", "from_game": True},
        f"{mind}.executables": {"idle": {"action": "wait", "when": "coin"}},
    }
    scenario = renamed(edited(INN, changes), letter="note")
    assert [*losses(inn, scenario)] == ["keys.letter"]
    world = reloaded(inn, patch=scenario, rename={"keys.letter": "note"})
    world.step(2)
    assert [key.payload for key in keylock.neuron(world["guest"]).keys("note")] == [
        {"bent": 0, "to": "bob", "x": 4, "seal": "wax"}
    ]


def test_an_edited_map_reaches_the_tiles_that_the_game_left_alone(tmp_path):
    (map := tmp_path / "map.txt").write_text("#....\n.....\n..#..\n")
    scenario = {
        "world": {"map": {"file": "map.txt"}},
        "templates": {"Goat": {"speed": 0.5}},
        "population": {"ann": {"template": "Goat", "at": [3.5, 0.5]}},
        "doors": {"gate": {"at": [[1, 2]]}},
    }
    (file := tmp_path / "game.yaml").write_text(yaml.safe_dump(scenario))
    world = animat.load(file, threads=1)
    world.terrain.set_tile(4, 2, solid=True)
    world.doors.open("gate")
    world.step(5)
    map.write_text("...#.\n.....\n..#..\n")
    file.write_text(yaml.safe_dump(edited(scenario, {"doors.arch": {"at": [[0, 1]]}})))
    for patched in (world.patched(), reloaded(world, patch=file)):
        assert np.argwhere(patched.terrain.get("solid")).tolist() == [[0, 3], [1, 0], [2, 2], [2, 4]]
        assert not patched.terrain.tile(*patched["ann"].position[:2])["solid"]
        assert [(each.name, each.state) for each in patched.doors] == [("arch", "shut"), ("gate", "open")]


def test_a_save_needs_none_of_its_old_code():
    @animat.behavior(compiled=False)
    def idle(me):
        me.traits.hp += 1

    @animat.behavior(compiled=False)
    def brave(me):
        me.traits.morale += me.traits.hp

    world = animat.load(edited(VALLEY, {"templates.Goat.mind": "idle"}), behaviors=[idle], threads=1)
    world.step(2)
    second = edited(VALLEY, {"templates.Goat.mind": "brave", "templates.Goat.traits.morale": 1})
    world = reloaded(world, patch=second, behaviors=[brave])
    world.step()
    assert world.values("Goat", "morale").tolist() == [6, 12]


def test_the_command_line_patches_and_its_recording_notes_that(valley, tmp_path):
    valley.save(save := tmp_path / "v1.animat")
    before, run = save.read_bytes(), tmp_path / "run"
    (file := tmp_path / "v2.yaml").write_text(yaml.safe_dump(renamed(VALLEY, Wolf="Dog"), sort_keys=False))
    command = [sys.executable, "-m", "animat", "run", save, "--patch", file, "--ticks", "3", "--out", run]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode and "templates.Wolf: it is gone, and has 1 living member" in refused.stderr
    subprocess.run([*command, "--rename", "templates.Wolf=Dog"], check=True)
    note = [{"tick": 10, "patch": str(file), "rename": {"templates.Wolf": "Dog"}}]
    assert json.loads((run / "run.json").read_text())["patches"] == animat.load(run).patches == note
    assert animat.load(run)["rex"].template == "Dog" and save.read_bytes() == before


def test_plans_go_on_when_renumbered_and_are_made_again_when_an_action_goes():
    colony = animat.load("colony", threads=1)
    colony.step(60)
    source = colony._engine.model.source
    template = next(name for name, each in source["templates"].items() if each.get("mind", {}).get("actions"))
    path, actions = f"templates.{template}.mind.actions", source["templates"][template]["mind"]["actions"]
    first = next(iter(actions))
    idle = {"gives": actions[first]["gives"], "needs": {"AAA": 1}}
    more = edited(source, {"templates.AAA": {"bulk": 1}, f"{path}.aaa": idle})
    for scenario in (more, edited(more, {f"{path}.{first}": None})):
        world = colony.patched(scenario)
        s, counts = (
            world._state,
            [world._state.arrays[name].copy() for name in ("usage", "outgoing", "incoming")],
        )
        _count_again(s)
        assert np.array_equal(counts[0][s.alive], s.arrays["usage"][s.alive])
        assert np.array_equal(counts[1:], [s.outgoing, s.incoming])
        if scenario is more:
            assert [str(world.why(each)) for each in world] == [str(colony.why(each)) for each in colony]
        work = world.on("work")
        world.step(300)
        assert [*work] and s.arrays["usage"]["booked"].min() >= 0 <= s.outgoing.min()


def test_a_refusal_says_each_loss_once():
    names = NameChanges({}, ())
    names.lose("templates.Wolf", "it is gone, and has 2 living members")
    for count in (3, 4):  # as two columns would
        names.lose_mentions("templates.Wolf", count)
    with pytest.raises(animat.PatchRefused) as refused:
        names.check("save")
    said = "it is gone, and has 2 living members, and is named in 7 memories, beliefs or such"
    assert refused.value.losses == {"templates.Wolf": said}
