"""What people write when they have not read the manual works, or the error says what to write."""

import io
import json

import jsonschema
import pytest
from worlds import make

import animat
from animat import AnimatError
from animat.scenario.schema.derive import json_schema

WORLD = {"size": [9, 9], "seed": 4}


def from_xml(objects, **scenario):
    text = f"<State><Scenario>{json.dumps(scenario | {'world': WORLD})}</Scenario>\n{objects}</State>"
    return animat.load(io.BytesIO(text.encode()))


def scenario_of(hero, initializer=(), **more):
    population = {"all": {"template": "Hero", "count": 40, "initializer": list(initializer)}}
    return {"world": WORLD, "templates": {"Hero": hero}, "population": population, **more}


@pytest.mark.parametrize(
    "scenario",
    [
        scenario_of({"traits": {"hp": "4d6kh3"}}),
        scenario_of({"traits": {"hp": {"dice": "4d6kh3"}}}),
        scenario_of({"traits": {"hp": {"type": "int", "value": "4d6kh3"}}}),
        scenario_of({"traits": {"hp": {"initializer": "4d6kh3"}}}),
        scenario_of({"traits": {"hp": {"initializer": "roll"}}}, initializers={"roll": "4d6kh3"}),
        scenario_of({"traits": {"hp": {"type": "int"}}}, [{"traits": {"hp": "4d6kh3"}}]),
    ],
)
def test_dice_may_stand_alone(scenario):
    spelled_out = animat.load(scenario_of({"traits": {"hp": {"dice": "4d6kh3"}}}))
    assert animat.load(scenario).table()["hp"].tolist() == spelled_out.table()["hp"].tolist()
    jsonschema.validate(scenario, json_schema())


def test_dice_stand_for_a_built_in_number_and_in_xml():
    scenario = scenario_of({"speed": "1D4"})
    assert {each.get("speed") for each in animat.load(scenario)} == {1, 2, 3, 4}
    jsonschema.validate(scenario, json_schema())
    hp = '<Characteristic name="hp" initializer="2D1+3"><int /></Characteristic>'
    assert from_xml(f'<Object name="it">{hp}</Object>')["it"].get("hp") == 5


def test_text_that_looks_like_dice_can_stay_text():
    templates = {
        "Axe": {"traits": {"harm": {"type": "str", "value": "1d8"}, "room": "D4"}},
        "Hatchet": {"extends": "Axe", "traits": {"harm": "1d6"}},
    }
    it = make(templates).spawn("Hatchet")
    assert (it.get("harm"), it.get("room")) == ("1d6", "D4")


@animat.behavior
def grow(me):
    me.traits.level = me.traits.level + 1.0


def test_a_trait_may_be_called_class():
    traits = {
        "class": {"ask": True, "choice": ["mage", "thief"], "shared": True},
        "hit points": 3,
        "max-hp": 4,
    }
    hero = {"traits": traits | {"level": {"type": "int", "value": 1}}, "mind": "grow"}
    world = make({"Hero": hero}, {"Ann": {"template": "Hero"}}, behaviors=[grow])
    world.answer("Ann.class", "thief")
    world.step(2)
    again = animat.load(io.BytesIO(world.to_xml().encode()), behaviors=[grow])
    assert again.table().loc[1, [*traits, "level"]].tolist() == ["thief", 3, 4, 3]
    assert "thief" in json.dumps(world.table().to_dict("list")) and str(world.why("Ann"))


def test_an_object_with_no_template_has_its_object_states_traits():
    templates = {name: {"kind": "object_state", "traits": {name.lower(): 2}} for name in ("Hp", "Wit")}
    world = from_xml(
        '<Object name="a"><ObjectState template="Hp" /></Object>'
        '<Object name="b"><ObjectState template="Wit" /></Object>',
        templates=templates,
    )
    assert (world["a"].get("hp"), world["b"].get("wit")) == (2, 2)
    assert [each.template for each in world] == ["Object+Hp", "Object+Wit"]


KIT = {
    "Rope": {},
    "Torch": {},
    "Bag": {"kind": "container", "traits": {"worn": 0, "hue": 0}},
    "Hero": {
        "contents": [
            {
                "template": "Bag",
                "name": "pack",
                "traits": {"worn": 1, "hue": 1},
                "contents": [{"template": "Rope", "name": "rope"}],
            }
        ]
    },
}


def test_what_a_template_names_inside_its_contents_is_named_after_each_holder():
    world = make(
        KIT,
        {"Ann": {"template": "Hero"}, "Bo": {"template": "Hero"}, "more": {"template": "Hero", "count": 2}},
    )
    names = ["Ann", "Ann.pack", "Ann.pack.rope", "Bo", "Bo.pack", "Bo.pack.rope"]
    assert [each.id for each in map(world.__getitem__, names)] == [1, 2, 3, 4, 5, 6] and len(
        list(world)
    ) == 12


@pytest.mark.parametrize("template", ["", 'template="Bag"'])
def test_a_container_adds_to_the_one_that_the_template_gives(template):
    hue = '<Characteristic name="hue"><int>2</int></Characteristic>'
    pack = f'<Container name="pack" {template}>{hue}<Object template="Torch" /></Container>'
    world = from_xml(f'<Agent name="Ann" template="Hero">{pack}</Agent>', templates=KIT)
    (held,) = world["Ann"].contents
    assert [each.template for each in held.contents] == ["Rope", "Torch"]
    assert (held.get("worn"), held.get("hue")) == (1, 2)
    own = {"template": "Bag", "name": "Ann.pack", "traits": {"hue": 2}, "contents": ["Torch"]}
    population = {"Ann": {"template": "Hero", "contents": [own]}}
    assert (
        animat.load({"world": WORLD, "templates": KIT, "population": population}).digest() == world.digest()
    )


@pytest.mark.parametrize(
    ("scenario", "advice"),
    [
        (
            {
                "templates": {
                    "Box": {"kind": "container", "initializer": {"ask": True, "offer": "everything"}}
                }
            },
            "none does; add `bulk: 1`",
        ),
        ({"Hero": {"speed": 1}}, "a template goes under `templates`"),
        ({"templates": {"A": {"characteristics": {}}}}, "did you mean 'traits'"),
        ({"templates": {"A": {"hp": 3}}}, "a trait goes under `traits`"),
        ({"templates": {"A": {"inherits": "B"}}}, "did you mean 'extends'"),
        ({"templates": {"A": {"controller": "external"}}}, "did you mean 'mind'"),
        ({"templates": {"A": {"traits": {"hp": {"type": "int", "interface": True}}}}}, "did you mean 'ask'"),
        ({"templates": {"A": {"traits": {"hp": {"dise": "2D6"}}}}}, "did you mean 'dice'"),
        ({"initializers": {"a": {"type": "InitializerFixed"}}}, "as in {dice: 2D6} or {fixed: 3}"),
        ({"templates": {"A": {"kind": "Agent"}}, "population": {"a": {"template": "A"}}}, "mean 'agent'"),
        (
            {
                "templates": {"A": {"traits": {"hp": 1}}},
                "population": {"a": {"template": "A", "traits": {"hp": "2D6"}}},
            },
            "a draw goes in `initializer",
        ),
    ],
)
def test_one_error_says_what_to_write(scenario, advice):
    with pytest.raises(AnimatError) as caught:
        animat.load({"world": WORLD} | scenario)
    (finding,) = caught.value.findings
    assert advice in finding.cause


@pytest.mark.parametrize(
    ("inside", "path", "advice"),
    [
        ('><Characteristic name="bag"><list /></Characteristic>', "/Characteristic[bag]", 'say state="run"'),
        (
            '><Characteristic name="name"><str>A</str></Characteristic>',
            "/Characteristic[name]",
            "an attribute",
        ),
        ('controller="human"><ObjectState />', "", 'a player is controller="player"'),
    ],
)
def test_an_error_in_xml_speaks_of_xml(inside, path, advice):
    with pytest.raises(AnimatError) as caught:
        from_xml(f'<Agent name="Ann" {inside}</Agent>')
    (finding,) = caught.value.findings
    assert (finding.line, finding.path) == (2, f"Agent[Ann]{path}") and advice in finding.cause


def test_an_unknown_parent_hides_only_what_its_heirs_lack():
    templates = {"A": {"extends": "Nope"}, "B": {"extends": "A"}, "C": {"traits": {"hp": {"type": "int"}}}}
    population = {
        "b": {"template": "B", "traits": {"inherited": 1}},
        "c": {"template": "C"},
        "d": {"template": "C", "traits": {"hp": 1.5}},
        "e": {"template": "C", "count": -1, "initializer": "zip"},
    }
    with pytest.raises(AnimatError) as caught:
        make(templates, population)
    assert {each.path for each in caught.value.findings} == {
        "templates.A.extends",
        "population.c",
        "population.d.traits.hp",
        "population.e.count",
        "population.e.initializer",
    }


def test_an_answered_question_is_not_taken_for_anothers():
    world = make({"Hero": {"traits": {"job": {"type": "str", "ask": True}}}})
    for name in ("Ann", "Anna"):
        world.spawn("Hero", name=name)
    world.answer("Ann.job", "cook")
    with pytest.raises(AnimatError, match=r"Ann\.job is not open: it has been answered"):
        world.answer("Ann.job", "bard")


def test_parameters_of_an_intention_go_by_name():
    with pytest.raises(AnimatError, match="parameters by name"):
        make({"Hero": {"mind": "external"}}).spawn("Hero").intend("go_to", (3, 4))
