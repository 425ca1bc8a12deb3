"""The table of commands and the table of actions, with what plugins add to them."""

import numpy as np
import pytest
from worlds import make, reloaded

import animat
from animat import AnimatError
from animat.model.commands import command_specs
from animat.plugins import Order, Plugin, Spec, register

RINGER = {"Ringer": {"mind": "external", "traits": {"rung": 0.0}}}
BOB = {"bob": {"template": "Ringer", "at": [1, 1]}}


@animat.action
def ring(me, times: int = 1):
    me.traits.rung += times


@animat.behavior
def keep_ringing(me):
    me.do(ring)


class BellKeys(Spec):
    bells: bool = False


class Mute(Order):
    mute: bool


class Bells(Plugin):
    name = "bells"
    scenario_keys = BellKeys
    command_specs = {"mute": Mute}
    actions = (ring,)

    def commands(self):
        def mute(command):
            self.engine.journal.add("signal", None, "mutes", {"signal": "mute", "value": command.mute})

        return {Mute: mute}


@pytest.fixture
def bells(own_plugins):
    register(Bells)


def test_recordings_keep_their_names_for_commands():
    stored = """AddKey Answer Cancel DropKey Eat Emit Face Follow GoTo HandBack Initialize Input Intend
    IntendAll Place PlaceAll PutIn Remove Schedule Set SetLayers SetTile Signal Spawn Stimulate Stop TakeOver
    Tell TradeKey TurnOrder Wait"""
    assert {verb.title().replace("_", "") for verb in command_specs()} >= set(stored.split())


def test_a_plugins_command_is_checked_scheduled_and_replayed(bells, tmp_path):
    with pytest.raises(AnimatError, match="did you mean 'bob'"):
        make(RINGER, BOB, bells=True, timeline=[{"tick": 1, "who": "bbo", "mute": True}])
    world = make(RINGER, BOB, bells=True, timeline=[{"tick": 1, "who": "bob", "mute": True}])
    with world.record(tmp_path / "run"):
        world.step(2)
        world["bob"].order(mute=False)
        world.step(2)
    past = animat.replay(tmp_path / "run").seek(0)
    heard = past.on("signal")
    past.step(4)
    assert [(each.tick, each.value) for each in heard] == [(1, True), (2, False)]


def test_other_worlds_lack_a_plugins_commands_and_actions(bells):
    bob = make(RINGER, BOB)["bob"]
    with pytest.raises(AnimatError, match="doesn't use the plugin bells"):
        bob.order(mute=True)
    with pytest.raises(AnimatError, match="unknown action 'ring'"):
        bob.intend("ring")


def test_a_plugin_cant_take_the_verb_of_another_command(own_plugins):
    class GoTo(Order):
        go_to: bool

    register(type("Rival", (Plugin,), {"name": "rival", "command_specs": {"go_to": GoTo}}))
    with pytest.raises(AnimatError, match="rival: the command 'go_to' is taken"):
        command_specs()


def test_a_plugins_action_serves_the_timeline_players_and_behaviors(bells):
    templates = RINGER | {"Bell": {"mind": "keep_ringing", "traits": {"rung": 0.0}}}
    timeline = [{"tick": 1, "who": "bob", "intend": {"action": "ring", "times": 2}}]
    population = BOB | {"bell": {"template": "Bell"}}
    world = make(templates, population, behaviors=[keep_ringing], actions=["ring"], timeline=timeline)
    assert "ring" in [each.name for each in world["bob"].actions]
    world.step()
    world["bob"].intend("ring", times=10)
    world = reloaded(world, behaviors=[keep_ringing])
    world.step()
    world.intend([world["bob"].id], "ring", times=100)
    world.step()
    assert (world["bob"].get("rung"), world["bell"].get("rung")) == (112, 3)
    assert (world["bob"].outcome.action, world["bob"].outcome.status) == ("ring", "done")


@pytest.mark.parametrize("x", [-1e-20, -0.5, 10.0, 23.25])
def test_placing_one_or_many_wraps_alike(x):
    world = make({"Rock": {}}, {name: {"template": "Rock"} for name in "ab"}, size=(10, 10), wrap=True)
    world["a"].place((x, x))
    world.place([world["b"].id], np.array([[x, x]]))
    assert world["a"].position == world["b"].position


def test_turns_and_questions_add_nothing_to_a_world_without_them():
    plugins = make({"Rock": {}})._engine.plugins
    assert "turns" not in plugins and not list(plugins["questions"].systems())
