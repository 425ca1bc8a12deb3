"""The server's guards and its command. Every request goes to a loopback server that the test started."""

import ast
import io
import json
import random
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from tabs import open_tab, serve
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from worlds import python

import animat
from animat.viewer.messages import MOST_BYTES

SMALL = {"population.herd.count": 10, "population.pack.count": 5, "population.bushes.count": 10}


@pytest.fixture
def viewer():
    with serve(animat.load("meadow", overrides=SMALL, threads=1)) as viewer:
        yield viewer


def fetch(url, path="/", method="GET", **headers):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def test_it_serves_its_page_and_no_other_file(viewer):
    assert viewer.url.startswith("http://127.0.0.1:")
    assert fetch(viewer.url)[1].startswith(b"<!doctype html>")
    assert fetch(viewer.url, "/map/map.js", Host="localhost:9000")[0] == 200
    for path in ("/../app.py", "/%2e%2e/app.py", "/map/", "/map/../index.html", "/%00"):
        assert fetch(viewer.url, path)[0] == 404


@pytest.mark.parametrize("host", ["example.test", "127.0.0.1.example.test", "localhost.example.test:80", ""])
def test_a_foreign_host_is_refused(viewer, host):
    assert fetch(viewer.url, Host=host)[0] == 403


@pytest.mark.parametrize("origin", ["http://example.test", "null", "http://127.0.0.1:1", "http://localhost"])
def test_a_foreign_origin_is_refused(viewer, origin):
    assert fetch(viewer.url, "/snapshot", "POST", Origin=origin)[0] == 403
    with pytest.raises(InvalidStatus, match="403"), open_tab(viewer, origin=origin):
        pass
    with open_tab(viewer, origin=viewer.url.rstrip("/")) as tab:
        assert tab.frame()["status"]["tick"] == 0


def test_an_oversize_message_closes_only_its_own_tab(viewer):
    with open_tab(viewer) as other, open_tab(viewer) as tab:
        with pytest.raises(ConnectionClosedError, match="1009"):
            tab.send(" " * (MOST_BYTES + 1))
        other.ask("step")


def test_tabs_may_close_in_the_middle_of_a_request(viewer, caplog):
    for _ in range(5):
        with open_tab(viewer) as tab:
            for message in ({"do": "ready"}, {"do": "restart", "settings": {}}, {"do": "step"}):
                tab.socket.send(json.dumps(message))
    viewer.close()
    assert not [record for record in caplog.records if record.exc_info]


def test_a_snapshot_is_of_the_tick_that_is_shown(viewer):
    with open_tab(viewer) as tab:
        for _ in range(3):
            tab.ask("step")
        tab.ask("seek", tick=2)
        saved = animat.load(io.BytesIO(fetch(viewer.url, "/snapshot", "POST")[1]))
    assert saved.tick == 2 and saved.digest() == viewer.world.digest()


SOUND_MESSAGES = [
    {
        "do": "watch",
        "selected": 47,
        "shading": "thirst",
        "overlays": [["scent", "musk"]],
        "window": [0, 0, 1],
    },
    {"do": "watch", "selected": 40, "overlays": [["sound", "alarm"]], "wind": True, "window": [8, 8, 2]},
    {"do": "find", "name": "Ash"},
    {"do": "play", "playing": True},
    {"do": "pace", "speed": 100},
    {"do": "step"},
    {"do": "step", "back": True},
    {"do": "seek", "tick": 7},
    {"do": "skip", "ticks": -2},
    {"do": "undo"},
    {"do": "accept"},
    {"do": "slide", "param": "pace", "value": 2},
    {"do": "restart", "settings": {"world.seed": 2, "templates.Wolf.speed": 0.5}},
    {"do": "drop", "template": "Wolf", "at": [4.5, 4.5]},
    {"do": "emit", "stimulus": "alarm", "at": [9, 9], "intensity": 5},
    {"do": "emit", "stimulus": "musk", "at": [9, 9], "intensity": 5},
    {"do": "wall", "tiles": [[4, 4], [30, 30]], "solid": True},
    {"do": "answer", "question": "Ash.age", "value": "3"},
    {"do": "defaults"},
    {"do": "control", "who": 40, "taken": False},
    {"do": "control", "who": 40, "taken": True},
    {"do": "press", "keys": ["w", "d"]},
    {"do": "intend", "who": 40, "action": "go_to", "params": {"place": [3, 4]}},
]
ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 3, 41, 107, 108, 0.5, -0.0, 1e9, 1e308, 2**31, 2**53 - 1, 2**64, 10**400),
    *(float("nan"), float("inf"), "", "Wolf", "#1", "<b>", "\x00", "\ud800", "é" * 499, "../map.txt"),
    *([], {}, [[]], [0, 0], [[1, 1]], {"do": "step"}),
]


def mutated(value, chance):
    if isinstance(value, dict) and value and chance.random() < 0.95:
        key = chance.choice(list(value))
        return value | {key: mutated(value[key], chance)}
    if isinstance(value, list) and value and chance.random() < 0.8:
        at = chance.randrange(len(value))
        return [*value[:at], mutated(value[at], chance), *value[at + 1 :]]
    return chance.choice(ODD_VALUES)


def fuzz(tab, seed, count):
    chance, outcomes = random.Random(seed), set()
    for _ in range(count):
        message = chance.choice(SOUND_MESSAGES)
        text = json.dumps(mutated(message, chance) if chance.random() < 0.7 else message)
        spoiled = [text[: chance.randrange(len(text))], text.encode(), "[" * 5000, chance.randbytes(9)]
        reply = tab.send(chance.choice(spoiled) if chance.random() < 0.1 else text)
        assert list(reply) == ["result"] or reply["error"], text
        outcomes |= reply.keys()
        tab.ask("ready")
    return outcomes


def test_any_message_succeeds_or_gets_an_error(viewer, caplog):
    with open_tab(viewer) as tab:
        assert fuzz(tab, seed=1, count=400) == {"result", "error"}
        tab.ask("restart", settings={})
    assert viewer.world.count("Wolf") == 6
    assert not [record for record in caplog.records if record.exc_info]


def test_a_busy_port_is_named_or_passed_over(monkeypatch, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(animat.AnimatError, match=f"port {port} can't be used"):
            animat.view(world := animat.load("forager"), port=port)
        assert world.recording is None
        monkeypatch.setattr("animat.viewer.server.USUAL_PORT", port)
        with animat.view(world, browser=False, block=False) as viewer:
            assert fetch(viewer.url)[0] == 200
    assert f"Port {port} is busy" in capsys.readouterr().err


def test_in_a_notebook_it_returns_at_once_and_displays_the_page(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    monkeypatch.setattr("webbrowser.open", pytest.fail)
    world = animat.load("forager")
    with animat.view(world, port=0, paused=True) as viewer, open_tab(viewer) as tab:
        assert f'<iframe src="{viewer.url}"' in viewer._repr_html_()
        tab.frame()
        world.step(5)
        assert tab.frame()["status"]["tick"] == 5


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C can't be sent to one process there")
@contextmanager
def view_command(*arguments):
    command = [sys.executable, "-m", "animat", "view", *arguments, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.url = process.stdout.readline().split()[3]
            yield process
        finally:
            process.kill()


def test_the_command_shows_a_recorded_run_until_ctrl_c(tmp_path):
    assert python("-m", "animat", "run", "forager", "--ticks", 9, "--out", tmp_path / "day").returncode == 0
    with view_command(tmp_path / "day") as process:
        with open_tab(process) as tab:
            frame = tab.frame()
        assert (frame["scene"]["title"], frame["status"]["last"]) == ("day", 9)
        assert process.stdout.readline().startswith("No tab is open")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_a_restart_takes_up_edited_behaviors(tmp_path):
    scenario, code = tmp_path / "hens.json", tmp_path / "hens.py"
    hens = {
        "templates": {"Hen": {"mind": "lay", "traits": {"eggs": 0}}},
        "population": {"Ada": {"template": "Hen"}},
    }
    scenario.write_text(json.dumps({"world": {"size": [9, 9]}, **hens}))
    source = "import animat\n@animat.behavior\ndef lay(me):\n    me.traits.eggs = {}\n"
    code.write_text(source.format(1))
    with view_command(scenario, "--with", code, "--paused") as process, open_tab(process) as tab:
        code.write_text(source.format("("))
        assert "SyntaxError" in tab.refusal("restart", settings={})
        code.write_text(source.format(2))
        tab.ask("restart", settings={})
        tab.ask("step")
        tab.ask("watch", selected=1)
        assert tab.frame()["inspected"]["traits"] == {"eggs": "2"}


def test_the_viewer_uses_only_the_public_api():
    for file in Path(animat.__file__).with_name("viewer").glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("animat."):
                assert node.module.startswith(("animat.viewer", "animat.plugins")), file
            if isinstance(node, ast.Attribute) and node.attr.startswith("_") and node.attr[1] != "_":
                assert ast.unparse(node.value) == "self" or node.attr == "_asdict", (file, node.lineno)
