"""What someone meets who is new: pauses in a game, keys in the wrong place, creatures that can't cope."""

import json
import os

import pytest
from worlds import make, python, thinker

import animat

FRAMES = """
import io, sys, animat
from animat.core import jit

you, asks = eval(sys.argv[1])
guard = {"speed": 1, "senses": {"sight": 5}, "needs": {"thirst": {"decay": 0.1}}, "mind": "deliberative"}
world = animat.load({
    "world": {"size": [40, 40]},
    "templates": {"Thief": {"speed": 1, **you}, "Guard": guard},
    "population": {"You": {"template": "Thief", "at": [3, 3]}, "Otto": {"template": "Guard", "at": [5, 3]}},
})
if asks:
    world.prepare()
ready, otto, imported = set(jit._loaded), world["Otto"], set(sys.modules)
world.watch("Otto", str)
world.step(8)
otto.seen(), str(world.why("Otto")), world.values("Guard", "thirst"), world.scenery.figures()
world.terrain.set_tile(9, 9, solid=True, draft=0.5)
world.senses.make_sound(8, 8, "stone", 20)
world.senses.apply_stimulus(4, 4, animat.Stimulus("scent", "smoke", 5))
world.spawn("Guard")
ids = world.scatter("Guard", 5000, initializer={"traits": {"speed": {"uniform": [0, 1]}}})
otto.take_over()
world.intend([otto.id], "move", step=(1, 0))
world.step(2)
otto.intend("go_to", place=(30, 30))
world.senses.stimuli_at(8, 9), world.senses.grid("sound", "stone"), world.terrain.path((1, 1), (20, 20))
world.remove("You")
world.place(ids[:1], [(2, 2)])
world.step(2)
assert set(sys.modules) == imported or not (you or asks), set(sys.modules) - imported
world.save(slot := io.BytesIO())
animat.load(io.BytesIO(slot.getvalue())).step()
print(sorted(set(jit._loaded) - ready))
"""
BUTTONS = {"type": "keylock", "executables": {"pad": {"sensor": "input", "makes": "A"}}}
POND = {"provides": {"need": "thirst"}}
THIRSTY = {"thirst": {"value": 0.3, "decay": 0.01}}


@pytest.mark.parametrize(
    ("you", "asks"),
    [({"mind": "external"}, False), ({"physics": "external"}, False), ({"mind": BUTTONS}, False), ({}, True)],
)
def test_no_call_needs_new_machine_code_in_a_game(you, asks):
    result = python("-c", FRAMES, repr((you, asks)))
    assert result.stdout == "[]\n", result.stderr


def test_other_worlds_compile_only_their_ticks_at_load():
    assert "list_sightings" in python("-c", FRAMES, repr(({}, False))).stdout


def test_headings_are_in_the_order_of_ids():
    world = make({"Post": {}})
    for degrees in (90, 0, 180):
        world.spawn("Post", facing=degrees)
    assert world.headings("Post").round(6).tolist() == [[0, 1, 0], [1, 0, 0], [-1, 0, 0]]


@pytest.mark.parametrize(
    ("template", "said"),
    [
        ({"sight": 6}, "it goes under `senses`"),
        ({"decay": 0.1}, "it goes under an entry of `needs`"),
        ({"beliefs": []}, "it goes under `mind`"),
        ({"regrow": 5}, "it goes under `food` or `provides`"),
        ({"senses": {"sight": 6, "lifespan": 9}}, "indented too far"),
        ({"need": {}}, "did you mean 'needs'"),
    ],
)
def test_a_misplaced_key_is_told_where_it_belongs(template, said):
    with pytest.raises(animat.AnimatError, match=said):
        make({"Lizard": template})


@pytest.mark.parametrize(
    ("lizard", "said"),
    [
        (thinker(needs=THIRSTY), "add `{about: Pond, that: drinkable}`"),
        (thinker(("Pond", "edible"), needs={"hunger": {"decay": 0.1}}), "its need hunger; they meet thirst"),
        (thinker(("Pond", "drinkable"), needs=THIRSTY, sight=0), "no senses"),
        (thinker(("Pond", "drinkable"), needs=THIRSTY, speed=0), "give it a `speed`"),
    ],
)
def test_a_creature_that_cannot_meet_a_need_gets_a_hint(lizard, said):
    from animat.minds.deliberative.hints import helpless_creatures

    (hint,) = helpless_creatures(
        make({"Pond": POND, "Cow": {"needs": THIRSTY}, "Lizard": lizard})._engine.model
    )
    assert hint.startswith("templates.Lizard: ") and said in hint


def test_a_template_that_is_only_extended_gets_no_hint():
    from animat.minds.deliberative.hints import helpless_creatures

    templates = {
        "Pond": POND,
        "Animal": thinker(needs=THIRSTY),
        "Lizard": {"extends": "Animal", "mind": {"beliefs": [{"about": "Pond", "that": "drinkable"}]}},
    }
    assert not list(helpless_creatures(make(templates)._engine.model))


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_run_gives_the_hint_on_any_console(encoding, tmp_path):
    scenario = {"world": {"size": [9, 9]}, "templates": {"Pond": POND, "鹿": thinker(needs=THIRSTY)}}
    (tmp_path / "a.json").write_text(json.dumps(scenario), "utf-8")
    console = os.environ | {"PYTHONIOENCODING": encoding}
    result = python("-m", "animat", "run", tmp_path / "a.json", "--ticks", 1, env=console)
    assert result.returncode == 0 and "hint: templates.\\u9e7f: it doesn't know" in result.stderr


def test_why_tells_of_a_need_that_no_belief_serves():
    population = {"Liz": {"template": "Lizard", "at": [5, 5]}, "Tarn": {"template": "Pond", "at": [15, 5]}}
    world = make({"Pond": POND, "Lizard": thinker(needs=THIRSTY)}, population)
    world.step(3)
    assert world.why("Liz").unknown == {"thirst": "drinkable"}
    assert "no belief with `that: drinkable`" in str(world.why("Liz"))
    world["Liz"].tell("Pond", "drinkable")
    assert not world.why("Liz").unknown


def test_why_names_the_idle_behavior():
    world = make({"Guard": thinker(needs={}, idle="wander")}, {"Otto": {"template": "Guard"}})
    world.step()
    assert "It has no goal, so it runs wander." in str(world.why("Otto"))


def test_why_words_a_quality_that_is_named_after_its_need():
    templates = {
        "Rock": {"provides": {"need": "warmth"}},
        "Lizard": thinker(("Rock", "warmth"), needs={"warmth": {"value": 0.3}}),
    }
    population = {"Liz": {"template": "Lizard", "at": [5, 5]}, "Slab": {"template": "Rock", "at": [15, 5]}}
    world = make(templates, population)
    world.step(3)
    assert "Slab is good for warmth" in str(world.why("Liz"))


def test_a_tilde_means_home_for_writing_as_for_reading(tmp_path, monkeypatch):
    world = animat.load({"world": {"size": [9, 9]}})
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    world.save("~/slot.animat")
    world.to_xml("~/slot.xml")
    assert animat.load("~/slot.animat").digest() == world.digest() and (tmp_path / "slot.xml").exists()
