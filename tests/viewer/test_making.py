"""Making a model in the viewer, in Chromium: saving files, sliders, Setup and the examples."""

import sys

import pytest
from playwright.sync_api import expect
from test_history import go_to
from test_page import press
from test_server import view_command

import animat
from animat import examples
from animat.cli.inputs import import_files

FILES = {
    "farm.yaml": """\
include: hens.yaml
world: {size: [20, 10]}
params:
  feed: {value: 1, min: 0, max: 10}
  pace: {value: 0.5, min: 0, max: 2}
  ducks: {value: 2, min: 0, max: 9}
globals: {sold: 0}
after_tick: sell
population:
  Ada: {template: Hen}
  flock: {template: Duck, count: 3}
  pond: {template: Duck, count: $ducks}
measure: {columns: {eggs: {sum: eggs, of: Hen}}}
""",
    "hens.yaml": """\
templates:
  Hen: {mind: lay, speed: $pace, traits: {eggs: 0}}
  Duck: {speed: 1, senses: {sight: 4}}
""",
    "hens.py": """\
import animat
from coop.rates import clutch

@animat.behavior(compiled=False)
def lay(me):
    me.traits.eggs += clutch() * me.params.feed

@animat.script
def sell(world):
    world.globals["sold"] += 2
""",
    "coop/rates.py": "def clutch():\n    return 1\n",
}


class Folder:
    def __init__(self, path):
        self.path = path
        (path / "coop").mkdir()
        for name, text in FILES.items():
            (path / name).write_text(text)

    def load(self):
        return animat.load(
            self.path / "farm.yaml", behaviors=import_files([self.path / "hens.py"]), threads=1
        )

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield Folder(tmp_path)
    for name in ("coop", "coop.rates"):
        sys.modules.pop(name, None)


def told(page, text):
    expect(page.locator("#notices")).to_contain_text(text)


def expect_eggs(page, tick, eggs):
    go_to(page, tick)
    expect(page.locator("figcaption", has_text="eggs")).to_have_text(f"eggs: {eggs}")


def test_saving_carries_the_world_on_and_its_past_keeps_the_old_rules(show, folder):
    with show(folder.load()) as (viewer, page):
        expect_eggs(page, 4, 4)
        folder.edit("coop/rates.py", "1", "5")
        told(page, "Carrying on with rates.py from tick 4")
        expect_eggs(page, 6, 14)
        folder.edit("hens.yaml", "  Duck:", "  Ant: {}\n  Duck:")
        told(page, "hens.yaml from tick 6")
        assert viewer.world.templates == ["Ant", "Duck", "Hen"]
        expect(page.locator("#legend .row")).to_have_text(["Duck5", "Hen1"])
        expect_eggs(page, 3, 3)
        assert viewer.world["Ada"].get("eggs") == 3 and viewer.world.templates == ["Duck", "Hen"]
        expect(page.locator("#legend .row")).to_have_text(["Duck5", "Hen1"])
        expect(page.locator(".chart").first.locator(".change")).to_have_count(2)
        page.get_by_label("feed", exact=True).fill("2")
        told(page, "branched on tick 3")
        expect_eggs(page, 4, 13)  # a branch runs today's code


def test_an_edit_that_fails_leaves_it_running_and_its_error_stays(show, folder):
    with show(folder.load(), paused=False) as (viewer, page):
        page.clock.install()
        for name, good, bad, said in (
            ("coop/rates.py", "return 1", "return (1", "rates.py:2: SyntaxError"),
            ("hens.py", "import animat", "import sys; sys.exit(3)", "hens.py:1: SystemExit"),
            ("hens.py", "def lay", "def sit", "unknown behavior 'lay'"),
            ("hens.yaml", "sight: 4", "sihgt: 4", "hens.yaml:3: templates.Duck.senses.sihgt"),
        ):
            folder.edit(name, good, bad)
            told(page, said)
            expect(page.locator(".blamed")).to_contain_text("mind: lay" if "sit" in bad else bad)
            expect(page.locator("#tick")).not_to_have_text(page.locator("#tick").inner_text())
            press(page, "Restart")
            told(page, "It could not restart")
            page.clock.fast_forward(60_000)
            told(page, said)
            folder.edit(name, bad, good)
            told(page, f"Carrying on with {name.rpartition('/')[2]}")
        assert viewer.world["Ada"].get("eggs") >= 4


def test_a_behavior_that_exits_pauses_the_world(show, folder):
    folder.edit("coop/rates.py", "return 1", "raise SystemExit")
    with show(folder.load(), paused=False) as (_, page):
        told(page, "rates.py:2: SystemExit")
        folder.edit("coop/rates.py", "raise SystemExit", "return 7")
        press(page, "Restart")
        expect(page.locator("#notices .bad")).to_have_count(0)


def test_a_restart_runs_the_modules_that_are_imported_as_they_are_now(show, folder, monkeypatch):
    monkeypatch.setattr("animat.viewer.watcher.Watcher.poll", lambda _: False)
    with show(folder.load()) as (_, page):
        expect_eggs(page, 2, 2)
        folder.edit("coop/rates.py", "1", "3")
        press(page, "Restart")
        expect(page.locator("#tick")).to_have_text("0")
        expect_eggs(page, 2, 6)


def test_an_edit_that_would_lose_something_asks_first(show, folder):
    with show(folder.load()) as (viewer, page):
        folder.edit("farm.yaml", "globals: {sold: 0}\nafter_tick: sell", "globals: {bought: 0}")
        told(page, "globals.sold: it is gone")
        press(page, "Carry on without it")
        expect(page.locator("#monitors .label")).to_have_text(["bought"])
        assert dict(viewer.world.globals) == {"bought": 0}


def test_sliders_act_on_the_running_world_and_globals_are_monitored(show, folder):
    with show(world := folder.load()) as (viewer, page):
        expect_eggs(page, 2, 2)
        expect(page.locator("#monitors output")).to_have_text("4")
        page.get_by_label("feed", exact=True).fill("10")
        expect(page.locator(".change").first).to_have_attribute("title", "tick 2: feed = 10")
        expect_eggs(page, 3, 12)
        assert viewer.world is world
        page.get_by_label("Value of pace").fill("2")
        page.keyboard.press("Enter")
        expect(page.locator(".change").last).to_have_attribute("title", "tick 3: pace = 2")
        expect_eggs(page, 4, 22)
        page.get_by_label("ducks", exact=True).fill("7")
        expect(page.locator("#params .pending")).to_have_text("Applies at the next restart")
        assert (viewer.world["Ada"].get("speed"), viewer.world.count("Duck")) == (2, 5)
        go_to(page, 1)
        expect(page.get_by_label("Value of feed")).to_have_value("1")
        assert viewer.world["Ada"].get("speed") == 0.5
        go_to(page, 4)
        folder.edit("farm.yaml", "feed: {value: 1", "feed: {value: 3")
        told(page, "params.feed is now the file's 3, in place of your 10")
        expect_eggs(page, 5, 25)
        press(page, "Restart")
        expect_eggs(page, 1, 3)
        assert (viewer.world["Ada"].get("speed"), viewer.world.count("Duck")) == (2, 10)
        page.get_by_title("Reset pace").click()
        expect(page.get_by_label("Value of pace")).to_have_value("0.5")


def test_a_save_is_taken_up_by_a_world_that_depends_on_its_sliders(show, folder):
    folder.edit(
        "farm.yaml", "[20, 10]}\nparams:", "[$width, 10]}\nparams:\n  width: {value: 2, min: 2, max: 90}"
    )
    with show(folder.load()) as (viewer, page):
        page.get_by_label("width", exact=True).fill("80")
        page.get_by_label("ducks", exact=True).fill("7")
        expect(page.locator("#params .pending")).to_be_visible()
        press(page, "Restart")
        expect(page.locator("#legend .row")).to_have_text(["Duck10", "Hen1"])
        folder.edit("coop/rates.py", "1", "5")
        told(page, "Carrying on with rates.py")
        assert "population" not in page.locator("#notices").inner_text()
        expect_eggs(page, 1, 5)
        assert viewer.world.size[0] == 80


def test_a_number_typed_outside_the_range_leaves_a_slider_its_steps(show, folder):
    with show(folder.load()) as (_, page):
        page.get_by_label("Value of feed").fill("-0.5")
        page.keyboard.press("Enter")
        expect(page.locator(".change").first).to_have_attribute("title", "tick 0: feed = -0.5")
        page.get_by_label("feed", exact=True).press("End")
        expect(page.get_by_label("Value of feed")).to_have_value("10")


def test_sliders_keep_their_values_through_renames_and_a_mended_file_leaves_no_error(show, folder):
    with show(folder.load()) as (viewer, page):
        page.get_by_label("feed", exact=True).fill("4")
        expect_eggs(page, 1, 4)
        page.get_by_label("pace", exact=True).fill("2")
        expect_eggs(page, 2, 8)
        folder.edit("farm.yaml", "pace:", "haste:")
        folder.edit("farm.yaml", "feed:", "grain:")
        told(page, "The edit was not taken up")
        page.get_by_label("pace", exact=True).fill("1")
        expect(page.locator("#notices .bad")).to_have_count(2)
        folder.edit("hens.py", "feed", "grain")
        folder.edit("hens.yaml", "$pace", "$haste")
        told(page, "now applies to params.haste")
        assert page.locator("#notices .bad").count() == 0
        expect_eggs(page, 3, 12)
        assert viewer.world["Ada"].get("speed") == 2


def test_a_color_that_is_saved_takes_the_place_of_coloring_by_a_trait(show, folder):
    folder.edit("hens.yaml", "Duck: {speed: 1, senses: {sight: 4}}", "Duck: {}")
    folder.edit("hens.yaml", "eggs: 0", "eggs: 0, broody: false")
    with show(folder.load()) as (_, page):
        expect(page.get_by_label("Color by")).to_have_value("broody")
        folder.edit("hens.yaml", "mind: lay", "mind: lay, look: {color: tan}")
        expect(page.get_by_label("Color by")).to_have_value("")


def test_an_override_is_marked_and_follows_a_rename_until_it_is_reset_or_the_file_changes(show, folder):
    def restart(ducks):
        go_to(page, 1)
        press(page, "Restart")
        expect(page.locator("#tick")).to_have_text("0")
        assert viewer.world.count("Duck") == 2 + ducks

    with show(folder.load()) as (viewer, page):
        page.get_by_label("flock count").fill("8")
        restart(8)
        folder.edit("farm.yaml", "flock:", "raft:")
        told(page, "now applies to population.raft.count")
        restart(8)
        expect(page.locator("#setup .overridden")).to_have_text("raft count")
        page.get_by_title("Reset raft count to the file's 3").click()
        restart(3)
        expect(page.locator("#setup .overridden")).to_have_count(0)
        page.get_by_label("raft count").fill("9")
        restart(9)
        folder.edit("farm.yaml", "count: 3", "count: 5")
        told(page, "a patch adds and removes nobody")
        restart(5)


def test_setup_names_its_fields_and_marks_the_one_at_fault_though_it_is_folded(show):
    with show(animat.load("forager")) as (_, page):
        group = page.locator("#setup details", has_text="Wolf is dangerous")
        field = page.get_by_label("Wolf is dangerous: confidence")
        for text, said in (("7", "must be at most 1"), ("", "it needs a number")):
            group.evaluate("details => details.open = true")
            field.fill(text)
            group.locator("summary").click()
            press(page, "Restart")
            expect(group.get_by_role("alert")).to_contain_text(said)
            expect(field).to_be_visible()
            expect(page.locator("[aria-invalid]")).to_have_count(1)


def test_with_no_scenario_the_examples_are_offered_with_pictures(browser):
    with view_command("--paused") as process, browser.new_page() as page:
        page.goto(process.url)
        expect(page.locator("#examples strong")).to_have_text(examples.names())
        page.wait_for_load_state("networkidle")
        assert page.locator("#examples img").evaluate_all("all => all.every((each) => each.naturalWidth)")
        page.get_by_role("button", name="forager").click()
        expect(page.locator("#masthead h1")).to_have_text("forager")
        page.get_by_role("link", name="Examples").click()
        page.get_by_role("button", name="two_patches").click()
        expect(page.locator("#masthead h1")).to_have_text("two_patches")
