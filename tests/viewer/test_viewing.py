"""What the server does for a page. A world that nobody views is the oracle."""

import io
import time

import numpy as np
import pytest
from tabs import hurry, open_tab, serve, viewing
from worlds import make

import animat


def meadow(ticks=0, **options):
    world = animat.load("meadow", threads=1, **options)
    world.step(ticks)
    return world


def places(frame):
    return frame["positions"][frame["ids"].argsort()]


def expected_places(world):
    return world.positions()[:, :2].astype(np.float32)


def test_watching_changes_nothing():
    with viewing(meadow()) as (viewer, tab):
        clover = tab.ask("find", name=" Clover ")
        overlays = [["scent", "musk"], ["sound", "alarm"]]
        tab.ask("watch", selected=clover, overlays=overlays, wind=True, shading="thirst")
        frame, alone = hurry(tab, 150), meadow(150)
        assert viewer.world.digest() == alone.digest()
    assert (places(frame) == expected_places(alone)).all()
    assert frame["inspected"]["minds"][0]["text"] == str(alone.why("Clover").minds[0])
    assert frame["charts"]["counts"]["Wolf"][-1] == [150, alone.count("Wolf")]
    assert viewer.world.recording is None


def test_a_frame_holds_only_the_grids_that_changed():
    with viewing(meadow(20)) as (_, tab):
        tab.ask("watch", overlays=[["scent", "musk"]])
        assert {"scene", "ground", "scent:musk"} <= tab.frame().keys()
        tab.ask("step")
        assert tab.frame().keys() & {"scene", "ground", "scent:musk"} == {"scent:musk"}
        tab.ask("wall", tiles=[[1, 2]], solid=True)
        assert tab.frame()["ground"][2, 1, 3] == 255


def test_scrubbing_back_shows_the_past_with_its_edits_and_its_story():
    alone = meadow(30)
    beside = list(alone["Clover"].position + animat.Vec(4, 0))[:2]
    alone.spawn("Wolf", beside)
    told = alone.watch("Clover")
    alone.step(60)
    with viewing(meadow()) as (viewer, tab):
        hurry(tab, 30)
        tab.ask("drop", template="Wolf", at=beside)
        hurry(tab, 260)
        tab.ask("seek", tick=90)
        tab.ask("watch", selected=alone["Clover"].id)
        frame = tab.frame()
        assert (frame["status"]["live"], frame["status"]["last"]) == (False, 260)
        assert (places(frame) == expected_places(alone)).all()
        decisions = [(each.tick, each.text) for each in told if each.kind == "decision"]
        story = [(each["tick"], each["text"]) for each in frame["inspected"]["story"]]
        assert decisions[-1] in story

        tab.ask("pace", speed=None)
        tab.ask("play", playing=True)
        tab.until(lambda status: status["tick"] > 260 and status["live"])
        tab.ask("play", playing=False)
        alone.step(viewer.world.tick - alone.tick)
        assert viewer.world.digest() == alone.digest()


def test_an_edit_in_the_past_branches_and_one_that_is_refused_does_not():
    with viewing(meadow()) as (viewer, tab):
        hurry(tab, 50)
        tab.ask("seek", tick=20)
        assert "Wolf" in tab.refusal("drop", template="Wolff", at=[5, 5])
        assert tab.frame()["status"]["last"] == 50
        tab.ask("emit", stimulus="alarm", at=[30, 30], intensity=15)
        assert tab.frame()["status"]["last"] == 20
        hurry(tab, 40)
        alone = meadow(20)
        alone.senses.make_sound(30, 30, "alarm", 15)
        alone.step(20)
        assert viewer.world.digest() == alone.digest()
        tab.ask("seek", tick=10)
        assert viewer.world.digest() == meadow(10).digest()


def test_a_restart_keeps_earlier_changes_and_takes_only_listed_numbers():
    with viewing(meadow(5, seed=3)) as (viewer, tab):
        tab.ask("restart", settings={"population.pack.count": 9})
        assert "at least 0" in tab.refusal("restart", settings={"templates.Wolf.speed": -1})
        assert "not among" in tab.refusal("restart", settings={"world.map.file": 1})
        tab.refusal("restart", settings={"world.seed": "map.txt"})
        tab.ask("restart", settings={"world.seed": 4})
        assert viewer.world.digest() == meadow(seed=4, overrides={"population.pack.count": 9}).digest()
        assert tab.frame()["scene"]["settings"]["world.seed"] == "4"


def test_a_recorded_run_plays_to_its_end(tmp_path):
    world = meadow()
    with world.record(tmp_path / "run"):
        world.step(10)
        world.spawn("Wolf", (5, 5))
        world.step(15)
    with viewing(animat.replay(tmp_path / "run"), paused=False) as (viewer, tab):
        tab.ask("pace", speed=None)
        frame = tab.until(lambda status: not status["playing"])
        assert frame["status"]["recorded"] and viewer.world.digest() == world.digest()
        tab.ask("restart", settings={})
        assert viewer.world.tick == 0


def test_a_page_that_draws_nothing_is_sent_nothing_and_holds_nothing_up():
    with viewing(meadow()) as (viewer, tab):
        tab.frame()
        tab.ask("seek", tick=200)
        while viewer.world.tick < 200:
            time.sleep(0.01)
        tab.ask("pace", speed=1)
        assert not tab.frames
        assert tab.frame()["status"]["tick"] == 200


def test_tabs_share_a_world_that_waits_when_the_last_one_closes():
    with serve(meadow(), paused=False) as viewer:
        with open_tab(viewer) as first:
            with open_tab(viewer) as second:
                second.ask("pace", speed=1000)
                first.until(lambda status: status["tabs"] == 2 and status["speed"] == 1000)
            first.until(lambda status: status["tabs"] == 1)
        ticks = [-1, viewer.world.tick]
        while ticks[-1] != ticks[-2]:
            time.sleep(0.2)
            ticks.append(viewer.world.tick)
            assert len(ticks) < 50
        with open_tab(viewer) as later:
            later.until(lambda status: status["tick"] > ticks[-1])


def test_an_error_in_a_behavior_pauses_the_world_and_is_shown():
    @animat.behavior(compiled=False)
    def brittle(me):
        if me.tick == 3:
            raise ValueError("snapped")

    world = make({"Twig": {"mind": "brittle"}}, {"Stick": {"template": "Twig"}}, behaviors=[brittle])
    with viewing(world, paused=False) as (_, tab):
        status = tab.until(lambda status: status["trouble"])["status"]
        assert "snapped" in status["trouble"] and "Stick" in status["trouble"]
        assert (status["tick"], status["playing"]) == (3, False)
        tab.ask("step")
        assert tab.frame()["status"]["trouble"] is None


def test_a_stop_condition_pauses_the_world_once_and_measures_are_charted():
    measure = {"columns": {"flies": {"count": "Fly"}}}
    world = make(
        {"Fly": {"lifespan": 5}}, {"Zip": {"template": "Fly"}}, stop={"extinct": "Fly"}, measure=measure
    )
    with viewing(world, paused=False) as (_, tab):
        frame = tab.until(lambda status: not status["playing"])
        assert "Fly" in frame["status"]["stopped"]
        flies = frame["charts"]["measures"]["flies"]
        assert (frame["status"]["tick"], flies[0], flies[-1]) == (5, [0, 1], [5, 0])
        tab.ask("play", playing=True)
        tab.until(lambda status: status["tick"] > 7)


def test_keys_drive_a_creature_that_is_taken_over():
    world = make({"Hen": {"speed": 0.5}}, {"Ada": {"template": "Hen", "at": [10, 10]}})
    with viewing(world) as (_, tab):
        tab.ask("control", who=1, taken=True)
        tab.ask("press", keys=["ArrowRight"])
        tab.ask("step")
        tab.ask("step")
        tab.ask("press", keys=["w"])
        tab.ask("press", keys=[])  # a tap between two ticks still counts
        tab.ask("step")
        tab.ask("step")
        assert tuple(world["Ada"].position) == (11, 9.5, 0)


def test_keys_drive_nobody_on_a_branch_from_before_the_takeover():
    with viewing(make({"Hen": {"speed": 1}}, {"Ada": {"template": "Hen"}})) as (_, tab):
        tab.ask("step")
        tab.ask("control", who=1, taken=True)
        tab.ask("step", back=True)
        tab.ask("emit", stimulus="noise", at=[1, 1], intensity=1)
        tab.ask("press", keys=["w"])
        tab.ask("step")
        status = tab.frame()["status"]
        assert (status["player"], status["trouble"]) == (None, None)


def test_each_stroke_plays_a_turn():
    heroes = {name: {"template": "Hero", "at": [5.5, y]} for name, y in (("Ann", 5.5), ("Bob", 9.5))}
    world = make({"Hero": {"speed": 1, "mind": "external"}}, heroes, turns={})
    with viewing(world) as (_, tab):
        for name, key in (("Ann", "d"), ("Bob", "s"), ("Ann", "d")):
            assert tab.frame()["status"]["player"]["name"] == name
            tab.ask("press", keys=[key])
            tab.ask("press", keys=[])
        assert world.positions()[:, :2].tolist() == [[7.5, 5.5], [5.5, 10.5]]


def test_keys_reach_input_sensors():
    mind = {
        "type": "keylock",
        "executables": {
            "keyboard": {"sensor": "input", "makes": ["W", "D"]},
            "walk": {"action": "move", "steer": {"W": [0, -1], "D": [1, 0]}, "when": {"any": ["W", "D"]}},
        },
    }
    world = make({"Hero": {"speed": 1, "mind": mind}}, {"Ann": {"template": "Hero", "at": [5, 5]}})
    with viewing(world) as (_, tab):
        for keys in (["d"], ["ArrowUp"], []):
            tab.ask("press", keys=keys)
            tab.ask("step")
        assert tuple(world["Ann"].position) == (6, 4, 0)


def test_a_world_that_is_being_recorded_stays_so(tmp_path):
    world = meadow()
    with world.record(tmp_path / "run") as recording:
        with viewing(world) as (_, tab):
            tab.ask("drop", template="Wolf", at=[5, 5])
            hurry(tab, 5)
        assert world.recording is recording
    assert animat.load(tmp_path / "run").digest() == world.digest()


@pytest.mark.parametrize("given", ["meadow", io.BytesIO(), None])
def test_only_a_world_or_a_replay_can_be_viewed(given):
    with pytest.raises(animat.AnimatError, match=r"animat\.load"):
        animat.view(given)


def test_a_story_tells_signals_as_news_and_steps_do_not_bury_them():
    @animat.behavior(compiled=False)
    def brawl(me):
        me.signal("hits for {}", 4)
        me.signal("misses")
        me.signal("counts", 2.5)

    world = make({"Hen": {"speed": 1, "mind": "brawl"}}, {"Ada": {"template": "Hen"}}, behaviors=[brawl])
    signals = world.on("signal")
    with viewing(world) as (_, tab):
        tab.ask("watch", selected=1)
        tab.frame()
        for _ in range(2):
            tab.ask("step")
        tab.ask("control", who=1, taken=True)
        for _ in range(40):
            tab.ask("intend", who=1, action="move", params={"step": [0.1, 0]})
            tab.ask("step")
        story = [line["text"] for line in tab.frame()["inspected"]["story"]]
    assert story == ["counts (2.5)", "misses", "hits for 4"] * 2
    assert str(next(iter(signals))) == "tick 1: Ada signals hits for 4"


def test_a_story_has_the_ticks_on_which_snapshots_were_taken():
    @animat.behavior(compiled=False)
    def count(me):
        me.signal("counts {}", me.tick)

    world = make({"Hen": {"mind": "count"}}, {"Ada": {"template": "Hen"}}, behaviors=[count])
    with world.record(every=2) as recording:
        world.step(6)
    with viewing(recording.replay()) as (_, tab):
        tab.ask("seek", tick=3)
        tab.ask("watch", selected=1)
        for _ in range(3):
            tab.frame()
            tab.ask("step")
        story = [line["text"] for line in tab.frame()["inspected"]["story"]]
    assert story == [f"counts {tick}" for tick in range(6, 0, -1)]


@pytest.mark.parametrize("payload", [None, {"x": 1}, "text"])
def test_news_is_told_of_a_signal_with_any_payload(payload):
    event = animat.Event(1, "signal", 1, "Ada", "Hen", "signals waves", {"signal": "waves", "value": payload})
    assert event.news == "waves"


def test_a_recorded_game_that_was_left_in_mid_round_plays_to_its_end():
    heroes = {name: {"template": "Hero"} for name in ("Ann", "Bo")}
    world = make({"Hero": {"speed": 1, "mind": "external"}}, heroes, turns={})
    with world.record() as recording:
        for _ in range(5):
            world.step()
            world.turns.waiting.intend("wait")
        world.step()
    assert world.turns.midway
    with viewing(recording.replay()) as (viewer, tab):
        tab.ask("seek", tick=9)
        assert "ends" in tab.refusal("step") and viewer.world.digest() == world.digest()
        tab.ask("play", playing=True)
        tab.until(lambda status: not status["playing"])
        assert viewer.world.digest() == world.digest()


def test_a_step_back_takes_the_last_tick_off_the_story_without_playing_it_again(monkeypatch):
    @animat.behavior(compiled=False)
    def count(me):
        me.signal("counts", me.tick)

    world = make({"Hen": {"mind": "count"}}, {"Ada": {"template": "Hen"}}, behaviors=[count])
    with viewing(world) as (_, tab):
        tab.ask("watch", selected=1)
        tab.frame()
        hurry(tab, 6)
        monkeypatch.delattr("animat.viewer.timeline.Timeline.leading_up")
        for tick in (5, 4):
            tab.ask("step", back=True)
            assert [line["tick"] for line in tab.frame()["inspected"]["story"]] == [*range(tick, 0, -1)]


def test_a_switch_redraws_the_map_and_is_not_offered_where_there_is_none_to_read():
    drawn = {"text": "..=.\n....\n", "legend": {"=": {"solid": "$shut"}}}
    world = animat.load({"world": {"map": drawn}, "params": {"shut": True}})
    with viewing(world.copy()) as (_, tab):
        assert tab.frame()["scene"]["sliders"] == {}
        assert "no slider" in tab.refusal("slide", param="shut", value=False)
    with viewing(world) as (viewer, tab):
        assert "can't be 3" in tab.refusal("slide", param="shut", value=3)
        tab.ask("slide", param="shut", value=False)
        assert world.terrain.get("solid").any() and not viewer.world.terrain.get("solid").any()
