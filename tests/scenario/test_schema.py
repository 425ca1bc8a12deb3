import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML
from worlds import python

import animat
from animat import AnimatError, examples
from animat.scenario.schema.derive import Deriver
from animat.scenario.schema.page import reference_page

ROOT = Path(__file__).parents[2]
DERIVER = Deriver()
SCHEMA = DERIVER.schema()
VALIDATOR = Draft202012Validator(SCHEMA)


def written():
    """Every scenario among the examples and in the manual."""
    for file in sorted([*examples.FOLDER.glob("*/*.yaml"), *examples.FOLDER.glob("*/template.json")]):
        yield pytest.param(file.read_text("utf-8"), id=f"{file.parent.name}/{file.name}")
    pages = {ROOT / "README.md", *ROOT.glob("docs/*.md")} - {ROOT / "docs/plugins.md"}  # it adds keys
    for page in sorted(pages):
        blocks = re.findall(
            r'^```(?:yaml.*?|json title="template.json")\n(.*?)^```', page.read_text("utf-8"), re.S | re.M
        )
        yield from (pytest.param(block, id=f"{page.name}-{n}") for n, block in enumerate(blocks))


def test_the_command_prints_a_valid_schema():
    Draft202012Validator.check_schema(SCHEMA)
    assert json.loads(python("-m", "animat", "schema").stdout) == SCHEMA


@pytest.mark.parametrize("text", list(written()))
def test_it_accepts_what_is_written(text):
    VALIDATOR.validate(YAML(typ="safe").load(text))


def test_it_accepts_what_is_left_to_a_parent_or_a_param():
    heir = {
        "extends": "Herbivore",
        "needs": {"sustenance": None},
        "speed": "$pace",
        "mind": {"idle": "wander"},
    }
    scenario = {"extends": "forager", "params": {"pace": 2}, "world": {"size": ["$side", 70]}}
    scenario["params"]["side"] = 70
    scenario |= {"templates": {"Calf": heir, "Rock": None}, "population": {"FS_01": {"at": [1, 1]}}}
    VALIDATOR.validate(scenario)
    assert animat.load(scenario).size == (70, 70)


@pytest.mark.parametrize(
    "mistake",
    [
        "wrold: {}",
        "world: {size: [9]}",
        "world: {size: [9, -9]}",
        "world: {wrap: sometimes}",
        "world: {map: {fiel: a.txt}}",
        "ticks: 1.5",
        "include: {a: b}",
        "stimuli: {bang: noise}",
        "layers: {mud: {value: 1, share: 2}}",
        "templates: {A: {sped: 1}}",
        "templates: {A: {speed: fast}}",
        "templates: {A: {speed: -1}}",
        "templates: {A: {speed: {unifrom: [1, 2]}}}",
        "templates: {A: {speed: {uniform: [1]}}}",
        "templates: {A: {kind: thing}}",
        "templates: {A: {needs: {thirst: {value: 2}}}}",
        "templates: {A: {traits: {hp: {type: integer}}}}",
        "templates: {A: {traits: {hp: {tpye: int}}}}",
        "templates: {A: {mind: {type: clever}}}",
        "templates: {A: {mind: {type: deliberative, run: wander}}}",
        "templates: {A: {mind: {type: deliberative, beliefs: [{about: Wolf}]}}}",
        "templates: {A: {mind: {type: keylock, executables: {a: {action: wait, when: {none: x}}}}}}",
        "templates: {A: {mind: {type: subsumption, layers: {a: {wires: [{to: b}]}}}}}",
        "initializers: {a: {dice: two}}",
        "population: {a: {template: Wolf, count: -1}}",
        "population: {a: {template: Wolf, at: here}}",
        "timeline: [{who: TS_01, face: 1}]",
        "timeline: [{tick: 1, who: TS_01, goto: [1, 1]}]",
        "timeline: [{tick: 1, go_to: [1, 1]}]",
    ],
)
def test_it_rejects_what_loading_does(mistake):
    scenario = {"extends": "forager", **YAML(typ="safe").load(mistake)}
    assert not VALIDATOR.is_valid(scenario)
    with pytest.raises(AnimatError):
        animat.load(scenario)


def test_every_key_has_a_shape_and_a_meaning():
    parts = {"Scenario": SCHEMA, **SCHEMA["$defs"]}
    keys = {
        f"{name}.{key}": each
        for name, part in parts.items()
        for key, each in part.get("properties", {}).items()
    }
    assert [key for key, each in keys.items() if "description" not in each] == []
    assert DERIVER.unspelled == set(), "add these validators to scenario/schema/spellings.py"


def test_the_reference_page_is_current():
    page = (ROOT / "docs/scenario-keys.md").read_text("utf-8")
    assert page == reference_page(SCHEMA), "run: animat schema --markdown > docs/scenario-keys.md"
