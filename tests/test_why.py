"""`why` for plain functions: the calls that made a creature act, and the path that led to them."""

import importlib.util
import inspect
import io
import json
import linecache
import math
import random
import sys

import numpy as np
import pytest
from typer.testing import CliRunner
from worlds import make, reloaded, shuffle_rows, thinker

import animat
from animat import AnimatError, keylock, subsumption, tree
from animat.cli.commands import app
from animat.features.tracing.instrumenting import instrumented
from animat.features.tracing.paths import TickPath, recording
from animat.features.tracing.shadow import DIVERGED
from animat.features.tracing.source import source_of

BOTH = pytest.mark.parametrize("compiled", [True, False])
MODES = {
    "together": {},
    "ordered": {"phases": [{"who": ["Sheep", "Wolf"], "order": "random"}]},
    "turns": {"turns": {}},
}


def is_near(me, wolf):
    return wolf is not None and me.distance(wolf) < 4


def run_from(me, wolf):
    me.move(-me.offset(wolf))


def graze(me):
    wolf = me.nearest("Wolf")
    if is_near(me, wolf):
        run_from(me, wolf)
        return
    if not me.busy:
        me.go_to((me.uniform(30, 40), 5))


@animat.interaction
def bite(me, sheep):
    if me.random() < me.traits.luck:
        sheep.die()


def hunt(me):
    for sheep in me.seen("Sheep"):
        if me.distance(sheep) < 3:
            me.do(bite, sheep)
            me.face(me.offset(sheep))


FUNCTIONS = {way: [animat.behavior(compiled=way)(each) for each in (graze, hunt)] for way in (True, False)}


def pasture(compiled=True, wolf_at=12.7, luck=0.0, flock=0, **rest):
    templates = {
        "Sheep": {"speed": 0.5, "senses": {"sight": 6}, "mind": "graze"},
        "Wolf": {"speed": 0.5, "senses": {"sight": 6}, "mind": "hunt", "traits": {"luck": luck}},
    }
    population = {
        "dolly": {"template": "Sheep", "at": [10, 5]},
        "gray": {"template": "Wolf", "at": [wolf_at, 5]},
        "flock": {"template": "Sheep", "count": flock},
    }
    return make(templates, population, (40, 40), [*FUNCTIONS[compiled], bite], **rest)


def line_of(function, text):
    lines, first = inspect.getsourcelines(function)
    return first + next(at for at, line in enumerate(lines) if text in line)


def calls(world, who):
    return [(each.text, [*map(str, each.conditions)]) for each in world.why(who).calls]


def path(why):
    return [*map(str, why.trace.steps)]


@BOTH
def test_unasked_it_gives_each_call_with_its_place_and_conditions(compiled):
    world = pasture(compiled)
    assert world.why("dolly").calls == []
    world.step()
    why = world.why("dolly")
    (call,) = why.calls
    assert (call.function, call.file, call.line) == ("run_from", __file__, line_of(run_from, "me.move"))
    assert calls(world, "dolly") == [("me.move(-me.offset(wolf))", ["is_near(me, wolf): yes"])]
    assert why.trace is None and f"test_why.py:{call.line}" in str(why) and call.text in str(why)
    around = ['for sheep in me.seen("Sheep")', "me.distance(sheep) < 3: yes"]
    assert calls(world, "gray") == [("me.do(bite, sheep)", around), ("me.face(me.offset(sheep))", around)]
    assert json.loads(json.dumps(why.as_dict()))["calls"][0]["conditions"][0]["held"] is True
    assert world._state.marks[0].nbytes == 8


@BOTH
def test_a_call_counts_for_as_long_as_its_action_lasts(compiled):
    world = pasture(compiled, wolf_at=2)
    world.step(10)
    shuffle_rows(world, np.random.default_rng(0))
    walk = [("me.go_to((me.uniform(30, 40), 5))", ["is_near(me, wolf): no", "not me.busy: yes"])]
    assert calls(world, "dolly") == calls(world.copy(), "dolly") == walk
    world["gray"].place((17, 5))
    world.step()
    assert [each.method for each in world.why("dolly").calls] == ["move"] and world.why("gray").calls
    world["gray"].place((2, 30))
    world["dolly"].go_to((1, 1))
    world.step()
    assert world.why("dolly").calls == world.why("gray").calls == []


def test_a_watch_traces_only_the_ticks_that_it_asks_for():
    world = pasture()
    world.watch("gray", trace=False)
    world.watch("dolly", trace=lambda: world.tick % 3 == 0)
    traced = []
    for _ in range(5):
        world.step()
        traced.append(world.why("dolly").trace.tick)
    assert traced == [1, 1, 1, 4, 4] and world.why("gray").trace is None
    with pytest.raises(AnimatError, match="trace must be"):
        world.watch("dolly", trace="often")


@pytest.mark.parametrize("mode", MODES)
def test_a_watched_creature_has_its_whole_path_and_the_dead_keep_theirs(mode):
    world = pasture(**MODES[mode])
    world["gray"].set("luck", 1.0)
    world["dolly"].set("speed", 0.01)
    for name in ("dolly", "gray"):
        world.watch(name)
    world.step()
    assert "sheep.die()" in [each.text for each in world.why("gray").calls]
    assert any(each.startswith("me.random() < me.traits.luck: 0.") for each in path(world.why("gray")))
    if mode == "together":
        world.step()
        assert path(world.why("dolly"))[:4] == [
            "wolf is not None: gray, yes",
            "me.distance(wolf) < 4: 2.7, yes",
            "return wolf is not None and me.distance(wolf) < 4: True",
            "is_near(me, wolf): yes",
        ]
        listing = world.why("dolly").trace.listings[0]
        assert listing.lines == inspect.getsource(graze).splitlines()
        assert [line - listing.line for line in listing.ran] == [1, 2, 3, 4]
        assert [each.method for each in world.why("dolly").calls] == ["move"]


@pytest.mark.parametrize("mode", MODES)
def test_tracing_changes_no_run_and_no_call(mode):
    flock = 200 if mode == "turns" else 2500
    plain = pasture(luck=0.1, flock=flock, **MODES[mode])
    watched = pasture(luck=0.1, flock=flock, threads=2, **MODES[mode])
    some = [1, 2, *watched.ids()[:: flock // 20].tolist()]
    for who in some:
        watched.watch(who)
    for _ in range(4):
        plain.step()
        watched.step()
        assert plain.digest() == watched.digest()
    assert all(plain.why(who).calls == watched.why(who).calls for who in some)
    assert all(watched.why(who).trace.steps for who in some if who in watched)


@animat.behavior
def reckon(me):
    """Compiled code and Python disagree on the last bits of these, and on the overflow."""
    x, y = me.uniform(1, 2), me.uniform(1, 2)
    me.traits.total = np.sum(np.arange(200) * x / y) + math.hypot(x, y)
    if me.tick == 9:
        me.traits.total = float(me.tick ** (me.tick * 3))
    if int(me.traits.total * 2**38) % 2:
        me.turn(1)


@pytest.mark.parametrize("mode", ["together", "ordered"])
def test_tracing_changes_no_run_where_the_interpreter_reckons_otherwise(mode):
    phases = {"phases": [{"who": "A", "order": "id"}]} if mode == "ordered" else {}
    templates = {"A": {"mind": "reckon", "traits": {"total": 0.0}}}
    plain = make(templates, {"all": {"template": "A", "count": 5}}, behaviors=[reckon], **phases)
    watched, notes = plain.copy(), set()
    for who in watched.ids().tolist():
        watched.watch(who)
    for _ in range(8):
        plain.step()
        watched.step()
        assert plain.digest() == watched.digest()
        for why in map(watched.why, watched.ids().tolist()):
            assert (why.trace.steps[1].held != bool(why.calls)) == (why.trace.notes == [DIVERGED])
            notes.update(why.trace.notes)
    assert notes == {DIVERGED}
    for world in (plain, watched):
        with pytest.raises(AnimatError, match="reckon failed"):
            world.step()
    assert plain.digest() == watched.digest()


def test_what_a_function_does_to_a_list_is_done_once_and_methods_are_traced():
    log = []

    class Diary:
        def write(self, me):
            if log.append(me.id) is None:
                me.move((1, 0))

    diary = Diary()

    @animat.behavior(compiled=False)
    def note(me):
        diary.write(me)
        if me.tick == 3 and me.id == 2:
            raise KeyError("torn page")

    world = make(
        {"A": {"speed": 1, "mind": "note"}}, {"all": {"template": "A", "count": 3}}, behaviors=[note]
    )
    code = Diary.write.__code__
    world.watch(2)
    world.step(2)
    assert sorted(log) == [1, 1, 2, 2, 3, 3] and Diary.write.__code__ is code
    assert path(world.why(2))[:2] == ["log.append(me.id) is None: None, yes", "me.move((1, 0))"]
    assert calls(world, 1) == [("me.move((1, 0))", ["log.append(me.id) is None: yes"])]
    with pytest.raises(AnimatError, match=f"test_why.py:{line_of(note, 'raise')}: note failed"):
        world.step()
    assert len(log) == 9 and world.why(2).calls == [] and path(world.why(2))[-1] == "me.id == 2: 2, yes"


def test_watching_expires_no_handle_that_an_earlier_turn_kept():
    first = {}

    @animat.behavior(compiled=False)
    def queue_up(me):
        me.move(me.offset(first.setdefault(me.tick, me)))

    world = make(
        {"A": {"speed": 1, "mind": "queue_up"}}, {"all": {"template": "A", "count": 3}}, behaviors=[queue_up]
    )
    for who in world.ids().tolist():
        world.watch(who)
    world.step(2)
    assert all(world.why(who).trace.steps for who in world.ids().tolist())


def maze(a, b, seen):
    total = [x for x in range(a) if x % 2 or seen.append(x)]
    while (b := b - 1) > 0 and not (a < b < 3 or a == 4):
        if not b % 2:
            continue
        total.append(max(a, b, key=lambda x: x if x > 2 else -x))
    match total:
        case []:
            return a and seen.pop()
        case [first, *_] if first != 1:
            return first
    return "long" if len(total) >= 3 else not total or total is seen


def test_traced_code_does_what_the_function_does_on_the_lines_that_python_reports():
    source, rng = source_of(maze.__code__), random.Random(1)
    twin = type(maze)(instrumented(source), globals())
    for _ in range(60):
        a, b, plain, traced, lines = rng.randrange(6), rng.randrange(6), [], [], set()

        def note(frame, event, _, lines=lines):
            lines.add(frame.f_lineno if event == "line" else None)
            return note

        before = sys.gettrace()
        sys.settrace(note)
        wanted = maze(a, b, plain)
        sys.settrace(before)
        token = recording.set(found := TickPath(0, str))
        assert (repr(twin(a, b, traced)), traced) == (repr(wanted), plain)
        recording.reset(token)
        assert found.lines[source] <= lines
        assert all(
            "case" in linecache.getline(__file__, each) for each in lines - found.lines[source] - {None}
        )


def test_a_returned_constant_is_shown_by_its_name_alone():
    def linger():
        return tree.RUNNING

    token = recording.set(found := TickPath(0, str))
    assert type(linger)(instrumented(source_of(linger.__code__)), globals())() == tree.RUNNING
    recording.reset(token)
    assert [*map(str, found.report().steps)] == ["return tree.RUNNING"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A recording with a snapshot on every fourth tick, and the paths of a twin that was watched."""
    world, folder, paths = pasture(flock=5), tmp_path_factory.mktemp("why") / "run", {}
    twin = world.copy()
    twin.watch("dolly")
    with world.record(folder, every=4):
        for tick in range(1, 10):
            world.step()
            twin.step()
            paths[tick] = twin.why("dolly")
    return folder, paths


def test_a_recording_has_the_path_of_any_creature_on_any_tick(run):
    past = animat.replay(run[0], behaviors=[*FUNCTIONS[True], bite])
    for tick in (9, 1, 4, 5, 8):
        assert past.why("dolly", tick) == past.seek(tick).why("dolly") == run[1][tick]
    assert past.why("gray", 8).trace.tick == 8 and past.why("dolly", 0).trace is None


def test_the_debugger_stops_at_the_start_of_a_turn(run, monkeypatch, capsys):
    past = animat.replay(run[0], behaviors=[*FUNCTIONS[True], bite])
    was = past.seek(4)["dolly"].position
    for leave in ("continue", "quit"):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"p me.tick, me.position\nnext\np wolf\nw\n{leave}\n"))
        past.debug("dolly", 5)
        said = capsys.readouterr().out
        assert f"({line_of(graze, 'me.nearest')})graze()" in said.splitlines()[0]
        assert repr((5, was)) in said and "<entity 2 " in said and "failures.py" not in said
    assert past.why("dolly", 5) == run[1][5]
    with pytest.raises(AnimatError, match="the first to debug is 1"):
        past.debug("dolly", 0)


SOURCE = """import animat


@animat.behavior(compiled=False)
def drift(me):
    if me.tick > 0:
        me.move((1, 0))
"""


def imported(file, text):
    file.write_text(text)
    spec = importlib.util.spec_from_file_location(file.stem, file)
    exec(compile(text, str(file), "exec"), vars(module := importlib.util.module_from_spec(spec)))
    return module


def drifting(module):
    world = make(
        {"A": {"speed": 1, "mind": "drift"}}, {"a": {"template": "A", "at": [1, 1]}}, behaviors=module
    )
    world.watch("a")
    world.step(2)
    return world


def test_calls_survive_a_save_and_follow_lines_that_moved(tmp_path):
    file = tmp_path / "drifting.py"
    world = drifting(imported(file, SOURCE))
    moved = imported(file, "# A title\n\n" + SOURCE)
    (call,) = reloaded(world, behaviors=moved).why("a").calls
    assert (call.line, call.text, call.note) == (9, "me.move((1, 0))", None)
    assert drifting(moved).digest() == world.digest()

    edited = imported(file, SOURCE.replace("(1, 0))", "(0, 1))\n        me.turn(5)"))
    later = reloaded(reloaded(world, behaviors=edited), behaviors=edited)
    (call,) = later.why("a").calls
    assert (call.line, call.text) == (7, None) and "drift has changed since the world was saved" in str(call)
    later.step()
    assert [text for text, _ in calls(later, "a")] == ["me.move((0, 1))", "me.turn(5)"]


def test_it_says_when_the_source_has_changed_or_is_missing(tmp_path):
    module = imported(file := tmp_path / "drifting.py", SOURCE)
    world = drifting(module)
    file.write_text(SOURCE.replace("> 0", ">= 9"))
    why = world.why("a")
    assert why.calls[0].text is None and "has changed since it was loaded" in why.calls[0].note
    assert path(why)[0] == "me.tick > 0: 2, yes" and "has changed" in why.trace.notes[0]
    assert drifting(module).digest() == world.digest()
    file.unlink()
    why = drifting(module).why("a")
    assert why.calls[0].line == 7 and str(why).count("the source of drift is missing") == 2


def test_the_command_line_explains_and_debugs(tmp_path):
    world = drifting(imported(file := tmp_path / "drifting.py", SOURCE))
    with world.record(tmp_path / "run"):
        world.step(2)
    command = ["why", str(tmp_path / "run"), "a", "--tick", "3", "--with", str(file)]
    assert "me.tick > 0: 3, yes" in CliRunner().invoke(app, command).output
    said = CliRunner().invoke(app, [*command, "--debug"], input="p me.tick * 111\nc\n").output
    assert "drifting.py(6)drift()" in said and "333" in said


def test_each_of_many_calls_is_kept_once_and_only_those_that_count():
    @animat.behavior(compiled=False)
    def fidget(me):
        me.move((1, 0))
        for _ in range(30):
            me.turn(1)
            me.signal("hum")
        me.move((0, 1))
        me.steer((0.1, 0))
        if me.tick == 1:
            me.reproduce()
        me.sleep(3)

    world = make(
        {"A": {"speed": 1, "mind": "fidget"}}, {"a": {"template": "A", "at": [1, 1]}}, behaviors=[fidget]
    )
    world.step()
    assert world.why(2).calls == []
    world.step()
    said = [text for text, _ in calls(world, "a")]
    assert said == [
        *("me.turn(1)", 'me.signal("hum")', "me.move((0, 1))"),
        *("me.steer((0.1, 0))", "me.reproduce()", "me.sleep(3)"),
    ]


def test_it_reaches_into_criteria_modules_and_executables():
    @animat.behavior(compiled=False)
    def ripeness(me, option):
        return 1.0 if option.target is not None else 0.0

    @subsumption.module(settings={"after": 0}, compiled=False)
    def shuffle(me, ports):
        if me.tick > ports.after:
            me.move((1, 0))

    @animat.behavior(compiled=False)
    def tingle(me, neuron):
        neuron.make("itch")

    @animat.behavior(compiled=False)
    def brood(me, neuron):
        if neuron.key("itch") is not None:
            me.turn(90)

    net, locks = subsumption.Net("restless"), keylock.Mind("itchy")
    net.layer("only").add(shuffle)
    locks.key("itch").sensor("Skin", tingle, makes="itch")
    locks.action("Brood", brood, when="itch")
    templates = {
        "Bush": {"food": {"regrow": 5}},
        "Deer": thinker(("Bush", "edible"), criteria={"ripeness": 2}),
        "Robot": {"speed": 1, "mind": "restless"},
        "Flea": {"speed": 1, "mind": "itchy"},
    }
    population = {name.lower(): {"template": name, "at": [3 * at, 5]} for at, name in enumerate(templates)}
    world = make(templates, population, behaviors=[ripeness, net, locks])
    for name in population:
        world.watch(name)
    world.step(2)
    assert "option.target is not None: bush, yes" in path(world.why("deer"))
    assert path(world.why("robot"))[0] == "me.tick > ports.after: 2, 0, yes"
    assert calls(world, "robot") == [("me.move((1, 0))", ["me.tick > ports.after: yes"])]
    assert calls(world, "flea") == [("me.turn(90)", ['neuron.key("itch") is not None: yes'])]
    assert world.why("flea").trace.steps[0].held and world.why("bush").trace is None
