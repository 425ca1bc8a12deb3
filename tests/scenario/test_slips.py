"""A slip in a file or an override gives the clean file's result, or an error that names it."""

import pickle
import re
from typing import get_args

import pytest
from pydantic_core.core_schema import ErrorType

import animat
from animat import AnimatError
from animat.cli.inputs import parse_settings
from animat.core.errors import Fault, unknown
from animat.model.problems import Invalid, blaming, explain
from animat.world.loading import build_engine

WORLD = "world: {size: [9, 9]}\n"
FARM = """
world: {size: [9, 9]}
params: {breed: true, rate: 0.5, mode: auto, rules: {graze: true}}
layers: {wet: true}
stimuli: {musk: scent}
initializers: {recruit: {traits: {legs: 2}}}
measure: {columns: {sheep: {count: Sheep}}}
templates:
  Animal: {speed: 2, needs: {thirst: {decay: 0.1}}}
  Sheep:
    extends: Animal
    traits: {energy: 1.5, sick: true, legs: {type: int, value: 4, min: 0}, hp: 1D1, mood: calm}
population:
  herd: {template: Sheep, count: 2}
  Dolly: {template: Sheep}
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "farm.yaml").write_text(FARM)

    def load(text="extends: farm.yaml", *settings):
        (tmp_path / "a.yaml").write_text(text, "utf-8")
        return animat.World(build_engine(tmp_path / "a.yaml", None, parse_settings(settings), 1, ()))

    return load


def refusal(load, *arguments):
    with pytest.raises(AnimatError) as raised:
        load(*arguments)
    return str(raised.value)


def source(world):
    return world._engine.model.source


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("templates: {Ä: {speed:2}}", "unknown key 'speed:2'; write speed: 2,"),
        ("templates: {A: {senses: {sight=8}}}", "write sight: 8,"),
        ("templates: {A: {speed: 0,5, reach: 2}}", "0,5 is not one; write 0.5"),
        ("templates: {A: {needs: {thirst: {decay: 0,002}}}}", "write 0.002"),
        ("templates: {A: {lifespan: 1,500}}", "write 1.500 or 1500"),
        ("templates: {A: {needs: {thirst}}}", "'thirst' has no value"),
        ("templates: {A: {traits: {size: {choice: [0,5, 1,5]}}}}", "write 0.5, or two numbers"),
        ("templates: {A: {traits: {home: [0,05]}}}", "write 0.05, or two numbers"),
        ("templates: {A: {senses:{sight: 8}}}", "colon needs a space"),
        ("params: {rate: 0,5}", "write 0.5"),
        ("params: {greeting: hello, world}", "put text that has a comma in quotes"),
        ("params:\r\n  rate: 0,5", "write 0.5, a list in brackets, or text in quotes"),
        ("params:\r\n  breed: #N/A\r", "#N/A is a comment"),
        ("templates:\n  A:\n    look:\n      color: #ff0000", "#ff0000 is a comment"),
        ("templates:\n  A:\n    speed:2\n    reach: 1", "colon needs a space"),
        ("params: {breed: no}", 'write false, or "no" in quotes'),
        ("params: {rules: {breed: [On, off]}}", 'write true, or "On" in quotes'),
        ("templates: {A: {traits: {sick: off}}}", "off could be a flag or a word"),
        ("templates: {A: {traits: {sick: {choice: [yes, no]}}}}", "no could be a flag or a word"),
        ("layers: {wet: no}", "no could be a flag or a word"),
        ("timeline: [{tick: 1, set_tile: [1, 1], to: {wet: no}}]", "no could be a flag or a word"),
    ],
)
def test_slips_in_yaml_are_refused_on_their_line(load, text, cause):
    message = refusal(load, f"{WORLD}{text}\n")
    assert cause in message and f"a.yaml:{2 + text.count(chr(10))}:" in message


def test_what_only_looks_like_a_slip_is_read(load):
    text = (
        "params: {a: [1,2], b: [1,2,3], c: [[0,0], [5,5]], d: '0,5', e: 'no', f: [yes, no, maybe], g: a:b}\n"
    )
    text += "templates:\n  Rock: # plain\n  A:\n"
    text += "    traits: {vote: {one_of: [no, yes]}, land: {type: str, value: no}}"
    world = load(WORLD + text)
    values = [[1, 2], [1, 2, 3], [[0, 0], [5, 5]], "0,5", "no", ["yes", "no", "maybe"], "a:b"]
    assert list(source(world)["params"].values()) == values
    assert [world.spawn("A").get(name) for name in ("vote", "land")] == ["no", "no"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("templates: {Rock: {speed: null}}", "Rock.speed: it has no value"),
        ("templates:\n  Bush:\n    food:", "Bush.food: it has no value"),
        ("templates:\n  Cow:\n    needs:\n      thirst:", "thirst: it has no value"),
        ("templates: {Sheep: {sped: null}}", "did you mean 'speed'"),
        ("templates: {Sheep: {needs: {thrist: null}}}", "did you mean 'thirst'"),
        ("templates: {Lamb: {extends: Sheep, traits: {enrgy: null}}}", "did you mean 'energy'"),
        ("templates: {Lamb: {extends: Sheep, traits: {legs: {mn: null}}}}", "did you mean 'min'"),
        ("population: {hred: null}", "did you mean 'herd'"),
        ("world: {wrap: null}", "world.wrap: it has no value"),
        ("ticks:", "ticks: it has no value"),
        ("timelime:", "did you mean 'timeline'"),
    ],
)
def test_a_null_with_nothing_to_remove_is_refused(load, text, cause):
    message = refusal(load, f"extends: farm.yaml\n{text}")
    assert cause in message and "\n" not in message


def test_a_null_removes_from_a_parent_or_a_lower_file_and_a_section_may_be_empty(load):
    text = "extends: farm.yaml\ntimeline:\ntemplates:\n  Rock: {traits: null, mind: null}\n"
    text += "  Sheep: {speed: null, traits: {energy: null, legs: {min: null}}}"
    sheep = source(load(text))["templates"]["Sheep"]
    assert "speed" not in sheep and "energy" not in sheep["traits"]
    assert sheep["traits"]["legs"] == {"type": "int", "value": 4}


def test_a_mind_built_in_python_may_leave_a_keyword_none():
    mind = animat.keylock.Mind("idler").action("rest", "wait", of=None)
    scenario = {"world": {"size": [9, 9]}, "templates": {"A": {"mind": "idler"}}}
    loaded = build_engine(scenario, None, None, 1, [mind]).model.source["templates"]["A"]["mind"]
    assert loaded["executables"] == {"rest": {"action": "wait"}}


@pytest.mark.parametrize("word", ["no", "Off", "FALSE", "0"])
def test_a_flag_stays_a_flag_wherever_it_is_replaced(load, word):
    paths = ["params.breed", "params.rules.graze", "layers.wet", "templates.Sheep.traits.sick", "world.wrap"]
    file = "extends: farm.yaml\nparams: {breed: W, rules: {graze: W}}\nlayers: {wet: W}\nworld: {wrap: W}\n"
    file += "templates: {Sheep: {traits: {sick: W}}}"
    for world in (
        load("extends: farm.yaml", *(f"{path}={word}" for path in paths)),
        load(file.replace("W", word)),
    ):
        params = source(world)["params"]
        flags = [params["breed"], params["rules"]["graze"], source(world)["layers"]["wet"]]
        assert all(each is False for each in [*flags, world["Dolly"].get("sick")])
    heirs = load(f"extends: farm.yaml\ntemplates: {{Lamb: {{extends: Sheep, traits: {{sick: {word}}}}}}}")
    assert heirs.spawn("Lamb").get("sick") is False


def test_text_stays_text_and_a_flag_takes_its_words(load):
    settings = ["params.mode=off", "templates.Sheep.traits.mood=no", "population.Dolly.traits.sick=no"]
    world = load("extends: farm.yaml", *settings)
    assert source(world)["params"]["mode"] == "off"
    assert (world["Dolly"].get("mood"), world["Dolly"].get("sick")) == ("no", False)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("params.breed=#N/A", "params.breed: expected true or false, got '#N/A'"),
        ("params.breed=2", "expected true or false"),
        ("params.breed=", "the value is missing"),
        ("params.rules={graze: nope}", "graze: expected true or false"),
        ("params.rate=#DIV/0!", "expected a number"),
        ("params.rate=0,5", "write 0.5"),
        ("world.wrap=#N/A", "expected true or false"),
        ("templates.Sheep.traits.sick=#N/A", "expected true or false"),
        ("templates.Sheep.traits.energy=NA", "expected a number"),
        ("templates.Sheep.traits.tame=no", "could be a flag or a word"),
        ("templates.Sheep.traits.enrgy=2", "did you mean 'energy'"),
        ("templates.Sheep.traits.ph=2", "did you mean 'hp'"),
        ("templates.Animal.traits.Energy={uniform: [1, 2]}", "did you mean 'energy'"),
        ("templates.Sheep.traits.lgs.max=9", "did you mean 'legs'"),
        ("templates.Sheep.needs.thrist={decay: 0}", "did you mean 'thirst'"),
        ("templates.Sheep.needs.hunger.decay=0", "to add it, set all of templates.Sheep.needs.hunger"),
        ("templates.Shep={speed: 1}", "did you mean 'Sheep'"),
        ("population.hred={template: Sheep}", "did you mean 'herd'"),
        ("params.rules.grase=false", "did you mean 'graze'"),
        ("layers.wett=false", "did you mean 'wet'"),
        ("stimuli.msk=scent", "did you mean 'musk'"),
        ("initializers.recriut.traits.legs=3", "did you mean 'recruit'"),
        ("measure.columns.shep.count=Animal", "did you mean 'sheep'"),
    ],
)
def test_slips_in_overrides_are_refused(load, setting, cause):
    message = refusal(load, "extends: farm.yaml", setting)
    assert cause in message and "\n" not in message


def test_an_override_can_still_add(load):
    world = load(
        "extends: farm.yaml",
        "templates.Sheep.traits.wool=3",
        "templates.Sheep.traits.eggs={type: int, value: 1}",
        "templates.Sheep.needs.fatigue={value: 0.5}",
        "population.herd2={template: Sheep, count: 4}",
    )
    assert [world["Dolly"].get(name) for name in ("wool", "eggs", "fatigue")] == [3, 1, 0.5]
    assert world.count() == 7


@pytest.mark.parametrize("trait", ["legs", "hp"])
def test_a_whole_number_takes_no_fraction(load, trait):
    files = [
        "templates: {Sheep: {traits: {T: 2.5}}}",
        "templates: {Lamb: {extends: Sheep, traits: {T: 2.5}}}",
        "templates: {Lamb: {extends: Sheep, traits: {T: {uniform: [1, 2.5]}}}}",
        "templates: {Sheep: {mutation: {T: 0.2}}}",
        "population: {Dolly: {traits: {T: 2.5}}}",
        "population: {Dolly: {initializer: {traits: {T: {choice: [1, 2.5]}}}}}",
        "timeline: [{tick: 5, who: Dolly, set: {T: 2.5}}]",
        "timeline: [{tick: 5, spawn: Sheep, traits: {T: 2.5}}]",
    ]
    messages = [refusal(load, "extends: farm.yaml\n" + text.replace("T", trait)) for text in files]
    messages.append(refusal(load, "extends: farm.yaml", f"templates.Sheep.traits.{trait}=2.5"))
    world = load()
    messages.append(refusal(world["Dolly"].set, trait, 2.5))
    messages.append(refusal(lambda: world.spawn("Sheep", **{trait: 2.5})))
    assert [
        each for each in messages if "round it, or declare the trait with {type: float}" not in each
    ] == []
    world["Dolly"].set(trait, 3.0)
    assert (repr(world["Dolly"].get(trait)), world.count()) == ("3", 3)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("population.herd.count=-1", "must be at least 0, got -1"),
        ("world.size=[2e9, 9]", "must be at most 1,000,000,000, got 2000000000.0"),
        ("world.size=[9, 9, 9]", "must have at most 2 entries, and has 3"),
        (f"world.seed={2**63}", "must be below 9,223,372,036,854,775,808, got 9223372036854775808"),
        (f"qualities={['a'] * 5000}", "must have at most 4,096 entries, and has 5,000"),
        ("templates.Sheep.look.symbol=ab", "must have at most 1 character, and has 2"),
        ("templates.Sheep.physics=3", "expected 'built_in' or 'external', got 3"),
        ("timeline=[{tick: 1, who: Dolly, stop: false}]", "expected true, got False"),
        ("description=2027", "expected text, got 2027; put it in quotes"),
        ("phases=3", "expected a list, got 3"),
        (
            "stop=[{count: Sheep, equals: [1]}]",
            "stop.0.equals: expected true or false, or a number, or text, got [1]",
        ),
    ],
    ids=lambda text: text[:30],
)
def test_limits_are_told_in_plain_words(load, setting, cause):
    message = refusal(load, "extends: farm.yaml", setting)
    assert message.endswith(cause) and "\n" not in message


def test_no_kind_of_error_is_told_in_pydantics_words():
    context = {"error": "x", "discriminator": "'type'", "tag": "a", "expected_tags": "'b'", "expected": "'b'"}
    for kind in get_args(ErrorType):
        ctx = {"ge": 1} if "_than" in kind else context | {"min_length": 1, "max_length": 1}
        detail = {"type": kind, "loc": ("a",), "msg": "Input should be", "input": "c", "ctx": ctx}
        assert not re.search("should|Input", explain(detail))


def test_an_errors_cause_survives_hints_wrapping_and_pickling():
    with pytest.raises(Invalid) as raised, blaming(("at",)):
        raise AnimatError("first: " + unknown("need", "thrist", ["thirst"]) + " (a hint)")
    ((_, cause),) = pickle.loads(pickle.dumps(raised.value)).problems
    assert cause == "first: unknown need 'thrist'; did you mean 'thirst'? (a hint)"
    assert (cause.fault, cause.name, cause.guess) == (Fault.UNDEFINED, "thrist", "thirst")


def test_a_name_that_only_resembles_a_faulty_templates_is_still_reported(load):
    text = "templates: {A: {extends: Nobody}, Ant: {traits: {job: {type: str}}}}\n"
    message = refusal(load, WORLD + text + "population: {Amy: {template: Ant}}")
    assert "unknown template 'Nobody'" in message and "Amy's trait 'job' has neither" in message
