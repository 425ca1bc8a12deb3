"""A notebook in JupyterLab, in Chromium. The tests share one server and one kernel."""

import base64
import io
import json
import os
import re
import subprocess
import sys
import time

import pytest
from PIL import Image
from playwright.sync_api import expect
from tabs import PATIENCE

OPTIONS = [
    *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--ServerApp.terminals_enabled=False"),
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
    *("--ServerApp.jpserver_extensions", "jupyter_lsp=False"),
]
SETTINGS = {
    "apputils-extension/notification": {"checkForUpdates": False, "fetchNews": "false"},
    "notebook-extension/tracker": {"windowingMode": "none"},  # or cells out of view are not in the page
}
FOLDERS = (
    *("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"),
    *("JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"),
)
EMPTY = {
    "nbformat": 4,
    "nbformat_minor": 5,
    "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    "cells": [],
}
START = """\
import animat

HEN = {"traits": {"eggs": 0}, "mind": "lay", "look": {"shape": "disk", "size": 3}}
YARD = {
    "world": {"size": [20, 10]},
    "params": {"clutch": 1},
    "templates": {"Hen": HEN},
    "population": {"Ada": {"template": "Hen", "at": [5.5, 5.5]}},
}
"""
MODEL = """\
@animat.behavior
def lay(me):
    me.traits.eggs += {}

world = animat.load(YARD, behaviors=[lay])
world.step(10)
print("laid", world["Ada"].get("eggs"))"""
LAYING = MODEL.format("2 * me.params.clutch")
SWEEP = """\
import pathlib, time

GATE = pathlib.Path("go").absolute()

def eggs(world):
    while world.params["clutch"] == 3 and not GATE.exists():  # the second run waits for the test
        time.sleep(0.05)
    return world["Ada"].get("eggs")

result = animat.sweep(YARD, {"params.clutch": [1, 3]}, ticks=5, behaviors=[lay], measure=[eggs], workers=1)
print(list(result.table.eggs))
result.plot()"""


class Notebook:
    def __init__(self, page, folder):
        self.page, self.folder, self._count = page, folder, 0

    def start(self, source, at=None):
        """Type into the empty cell at the end, or over another, and run it. Gives the cell."""
        at = self._count if at is None else at
        cell, self._count = self.page.locator(".jp-Notebook .jp-CodeCell").nth(at), max(self._count, at + 1)
        cell.get_by_role("textbox").first.fill(source)
        before = cell.locator(".jp-InputPrompt").inner_text()
        self.page.keyboard.press("Shift+Enter")
        expect(cell.locator(".jp-InputPrompt")).not_to_have_text(before)
        return cell

    def finish(self, cell):
        """Gives its output."""
        expect(cell.locator(".jp-InputPrompt")).not_to_contain_text("*")
        return cell.locator(".jp-OutputArea")

    def run(self, source, at=None):
        return self.finish(self.start(source, at))


@pytest.fixture(scope="module")
def server(tmp_path_factory, browser):
    home = tmp_path_factory.mktemp("jupyter")
    folders = {name: home / name.lower() for name in FOLDERS}
    for name, values in SETTINGS.items():
        file = folders["JUPYTERLAB_SETTINGS_DIR"] / f"@jupyterlab/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    (home / "yard.ipynb").write_text(json.dumps(EMPTY))
    command = [sys.executable, "-m", "jupyterlab", *OPTIONS]
    with subprocess.Popen(command, cwd=home, env=os.environ | folders) as process:
        try:
            # The server writes this page once it listens, after the file that gives its address.
            notice = folders["JUPYTER_RUNTIME_DIR"] / f"jpserver-{process.pid}.json"
            deadline = time.monotonic() + PATIENCE
            while not notice.with_name(f"{notice.stem}-open.html").exists():
                assert process.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
                time.sleep(0.1)
            yield json.loads(notice.read_text()), home
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def notebook(browser, server):
    (facts, home), outside = server, []
    with browser.new_page(viewport={"width": 1400, "height": 900}) as page:
        page.set_default_timeout(1000 * PATIENCE)
        page.on("request", lambda each: "//127.0.0.1:" in each.url or outside.append(each.url))
        page.goto(f"{facts['url']}doc/tree/yard.ipynb?token={facts['token']}")
        expect(page.get_by_text("| Idle")).to_be_visible()
        opened = Notebook(page, home)
        opened.run(START)
        expect(opened.run(LAYING)).to_contain_text("laid 20")
        yield opened
    assert not outside


def picture_in(output):
    encoded = output.locator("img").get_attribute("src").removeprefix("data:image/png;base64,")
    return Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB")


def test_a_cell_that_is_edited_and_run_again_gives_the_new_result(notebook):
    expect(notebook.run(MODEL.format("7"), at=1)).to_contain_text("laid 70")
    output = notebook.run(LAYING, at=1)
    expect(output).to_contain_text("laid 20")
    expect(output).not_to_contain_text("uncompiled")


def test_warnings_and_errors_name_the_cell_and_its_line(notebook):
    source = MODEL.format("len(f'{me.id:03}') / (me.tick - 3)").replace("world", "faulty")
    output = notebook.run(source)
    expect(output).to_contain_text(re.compile(r"uncompiled, which is slower. Cell In\[\d+\], line 3"))
    expect(output).to_contain_text(re.compile(r"Cell In\[\d+\], line 3: lay failed for Ada on tick 3"))
    expect(output).to_contain_text("faulty.step(10)")
    expect(output).not_to_contain_text(".py")


def test_a_world_shows_as_a_picture(notebook):
    picture = picture_in(notebook.run("world"))
    scale = picture.width / 20
    hen, grass = (max(picture.getpixel((x * scale, 5.5 * scale))) for x in (5.5, 14.5))
    assert hen > 200 and grass < 100


def test_the_live_page_in_a_cell_shares_its_world_with_the_next(notebook):
    page = notebook.run("viewer = animat.view(world, port=0, paused=True)\nviewer").frame_locator("iframe")
    page.get_by_label("Find").fill("Ada")
    page.get_by_label("Find").press("Enter")
    expect(page.locator("#inspector")).to_contain_text("Ada")
    notebook.page.keyboard.press(".")
    expect(page.locator("#inspector")).to_contain_text("22")
    expect(page.locator(".listing")).to_contain_text("lay · notebook cell:")
    expect(notebook.run("world.scatter('Hen', 36)\nworld['Ada'].get('eggs')")).to_contain_text("22")
    expect(page.locator("#legend")).to_contain_text("37")
    notebook.run("viewer.close()")


def test_a_sweep_shows_its_progress_and_its_plot(notebook):
    notebook.run(LAYING, at=1)
    cell = notebook.start(SWEEP)
    expect(cell.locator(".jp-OutputArea")).to_contain_text(re.compile(r"runs\s+1/2"))
    expect(cell.get_by_role("progressbar")).to_have_attribute("value", "1")
    (notebook.folder / "go").touch()
    output = notebook.finish(cell)
    expect(output).to_contain_text("[10.0, 30.0]")
    expect(cell.get_by_role("progressbar")).to_have_count(0)
    assert any(color == (0x00, 0x72, 0xB2) for _, color in picture_in(output).getcolors(1 << 16))
