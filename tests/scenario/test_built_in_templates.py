"""The built-in templates from code, and who is in the AgentOrder."""

import pytest
from worlds import make, reloaded

import animat
from animat import AnimatError

TEMPLATES = {"Smith": {"kind": "agent", "speed": 1}, "Cat": {"speed": 1, "mind": "wander"}, "Anvil": {}}


@animat.behavior
def stretch(me):
    me.traits.reach += 1


def test_the_agent_order_has_agents_with_no_mind_and_they_take_their_turns():
    population = {name.lower(): {"template": name, "at": [1, 1]} for name in TEMPLATES}
    world = make(TEMPLATES, population, template="SystemStateTemplate")
    assert world["system"].get("AgentOrder") == ["smith", "cat"]
    world["smith"].go_to((5, 1))
    world.turns.play()
    assert world["smith"].position.x == 2 and world["system"].get("AgentOrder") == ["cat", "smith"]


def test_code_creates_a_system_object_in_a_world_that_never_named_it():
    world = make(TEMPLATES)
    assert world.templates == sorted(TEMPLATES) and world.turns is None
    system = world.create("SystemObjectTemplate", name="system")
    assert system.get("AgentOrder") == []
    for name in TEMPLATES:
        world.create(name, name=name.lower())
    assert system.get("AgentOrder") == [each.name for each in world.turns] == ["smith", "cat"]


@pytest.mark.parametrize("rest", [{}, {"turns": {}}])
def test_a_running_world_that_gains_one_carries_on_saves_and_replays(tmp_path, rest):
    templates = {"Cat": {"mind": "stretch", "traits": {"lives": 9}}}
    world = make(templates, {"cat": {"template": "Cat"}}, behaviors=[stretch], **rest)
    with world.record(tmp_path / "run"):
        world.step(2)
        world.create("SystemObjectTemplate", name="system")
        world.step(3)
    assert (world["cat"].get("reach"), world["cat"].get("lives")) == (6, 9)
    assert reloaded(world, behaviors=[stretch]).digest() == world.digest()
    assert animat.replay(tmp_path / "run", behaviors=[stretch]).seek(5).digest() == world.digest()
    world.to_xml(tmp_path / "a.xml")
    assert animat.load(tmp_path / "a.xml", behaviors=[stretch])["system"].get("AgentOrder") == ["cat"]


@pytest.mark.parametrize(
    ("template", "given", "complaint"),
    [
        ("SystemObjectTemplate", {"at": (500, 1)}, "outside"),
        ("SystemObjectTemplate", {"name": "cat"}, "taken"),
        ("SystemStateTemplate", {}, "of the kind state, so it makes no entity"),
    ],
)
def test_a_refused_one_changes_nothing(template, given, complaint):
    world = make(TEMPLATES, {"cat": {"template": "Cat"}})
    before = world.digest()
    with pytest.raises(AnimatError, match=complaint):
        world.create(template, **given)
    assert world.digest() == before


def test_a_timeline_spawns_a_system_object():
    world = make(TEMPLATES, timeline=[{"tick": 2, "spawn": "SystemObjectTemplate", "name": "system"}])
    world.step(2)
    assert world["system"].get("AgentOrder") == []


def test_intention_templates_work_from_code_and_timelines_and_outlast_a_save():
    errand = [{"action": "go_to", "place": [3, 1]}, {"action": "wait", "ticks": 2}]
    templates = {"Hero": {"speed": 1, "mind": "external"}, "Errand": {"kind": "intention", "actions": errand}}
    timeline = [{"tick": 2, "who": "a", "intend": [{"action": "Errand"}]}]
    world = reloaded(make(templates, {"a": {"template": "Hero", "at": [1, 1]}}, timeline=timeline))
    world["a"].intend("stop", "Errand")
    assert [each.name for each in world["a"].intention] == ["stop", "go_to", "wait"]
    world["a"].intend("EmptyIntentionTemplate")
    assert world["a"].intention == []
    world.step(3)
    assert world["a"].position == (3, 1, 0) and world["a"].intention == [animat.Action("wait", ticks=2)]
    with pytest.raises(AnimatError, match="takes no parameters"):
        world["a"].intend("Errand", ticks=3)
    with pytest.raises(AnimatError, match="did you mean 'Errand'"):
        world["a"].intend("Erand")
