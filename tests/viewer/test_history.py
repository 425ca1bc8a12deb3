"""Charts, branches and the transport, in Chromium."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from test_page import HEN, farm, point, press
from worlds import make

import animat


def go_to(page, tick):
    page.get_by_label("Go to tick").fill(str(tick))
    page.keyboard.press("Enter")
    expect(page.locator("#tick")).to_have_text(f"{tick:,}")


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value


def drawn(page, name):
    """A chart's points, each from 0 to 1 across and upward."""
    numbers = page.get_by_role("img", name=name).locator("polyline").get_attribute("points").split()[1:]
    return [(float(x), 1 - float(y)) for x, y in (each.split(",") for each in numbers)]


@pytest.mark.parametrize("recorded", [False, True], ids=["live", "recorded"])
@pytest.mark.parametrize("every", [1, 17, 25])
def test_each_row_of_the_table_is_charted_on_its_own_tick(show, tmp_path, every, recorded):
    world = animat.load("two_patches", overrides={"measure.every": every}, threads=1)
    with world.record(tmp_path / "run", tables="csv"):
        world.step(103)
    table = pd.read_csv(tmp_path / "run" / "measures.csv", index_col="tick")
    table = table if recorded else table[table.index % every == 0]  # a run that ends has a last row too
    with show(animat.replay(tmp_path / "run") if recorded else world.restarted()) as (_, page):
        for tick in (103, every, 2 * every - 1):
            go_to(page, tick)
            expected = [f"{name}: {table[name].asof(tick)}" for name in table]
            expect(page.locator("figcaption", has_text=":")).to_have_text(expected)
        rich = table["rich"]
        shares = zip(rich.index / 103, (rich - rich.min()) / (rich.max() - rich.min()), strict=True)
        assert drawn(page, "rich") == [pytest.approx(each) for each in shares]
        saved = pd.read_csv(downloaded(page, "Download CSV").path(), index_col="tick")
    assert saved[[*table]].dropna().astype(int).equals(table)


def test_a_run_that_grows_past_twenty_thousand_is_charted_all_the_way(show):
    with (world := farm()).record() as recording:
        for count in (21_000, 0, 4000, 0):
            world.step(5)
            world.scatter("Hen", count)
    with show(recording.replay()) as (_, page):
        expect(page.locator(".chart polyline[points*=' 1,']")).to_be_attached()
        counts = [round(40_000 * height**2) for _, height in drawn(page, "Count")]
    assert counts == [1] * 5 + [21_001] * 10 + [25_001] * 6


def test_only_a_real_change_to_the_past_branches_and_each_branch_can_be_undone(show):
    with show(world := farm()) as (viewer, page):
        go_to(page, 50)
        go_to(page, 5)
        press(page, "Erase")
        page.mouse.click(*point(page, world, 20.5, 5.5))
        press(page, "Step (.)")
        expect(page.locator("#tick")).to_have_text("6")
        expect(page.locator("#charts h2")).to_contain_text("0 to 50")
        press(page, "Wall")
        for tick in range(10, 15):
            go_to(page, tick + 3)
            go_to(page, tick)
            page.mouse.click(*point(page, world, tick + 10.5, 5.5))
            expect(page.locator("#notices")).to_contain_text(
                f"branched on tick {tick}, so ticks {tick + 1} to"
            )
        assert viewer.world.terrain.get("solid").sum() == 5
        go_to(page, 0)
        for tick in range(14, 9, -1):
            press(page, "Undo")
            expect(page.locator("#tick")).to_have_text(str(tick))
        expect(page.locator("#notices")).to_be_empty()
        go_to(page, 52)
        assert viewer.world is world and not world.terrain.get("solid").any()


def test_a_snapshot_saved_while_playing_is_named_for_its_own_tick(show):
    with show(farm(), paused=False) as (_, page):
        page.get_by_label("Speed", exact=True).select_option(label="Full speed")
        saved = downloaded(page, "Save snapshot")
        assert saved.suggested_filename == f"world-{animat.load(saved.path()).tick}.animat"


def test_no_arrow_is_lost_and_no_control_swallows_the_shortcuts(show):
    with show(farm()) as (_, page):
        tick = page.locator("#tick")
        page.keyboard.press("t")
        page.keyboard.type("1,0")
        page.keyboard.press("Enter")
        expect(tick).to_have_text("10")
        page.get_by_label("Timeline").focus()
        for key in ["ArrowLeft"] * 7 + ["Shift+ArrowRight"] + ["ArrowRight"] * 2:
            page.keyboard.press(key)
        expect(tick).to_have_text("15")
        press(page, "Drop")
        for at, control in enumerate(("What to drop", "Speed"), 16):
            page.get_by_label(control, exact=True).focus()
            page.keyboard.press(".")
            expect(tick).to_have_text(str(at))
        page.get_by_label("seed").fill("7")
        page.keyboard.press("Enter")
        expect(tick).to_have_text("0")
        page.keyboard.press(".")
        expect(tick).to_have_text("1")
        page.get_by_label("Find by name").focus()
        page.keyboard.press("Escape")
        page.keyboard.press("ArrowLeft")
        expect(tick).to_have_text("0")


def test_drop_offers_only_what_it_accepts(show):
    with show(make({"Hen": HEN, "Egg": {"traits": {"weight": {"type": "float"}}}})) as (viewer, page):
        with pytest.raises(animat.AnimatError, match="weight"):
            viewer.world.spawn("Egg")
        press(page, "Drop")
        expect(page.get_by_label("What to drop").locator("option")).to_have_text(["Hen"])


def test_every_tab_is_told_of_a_restart_and_of_a_stopped_server(show, browser):
    with show(farm()) as (viewer, page), browser.new_page() as other:
        other.goto(viewer.url)
        other.get_by_label("seed").fill("99")
        go_to(page, 3)
        press(page, "Restart")
        expect(other.locator("#notices")).to_contain_text("Another tab restarted")
        expect(other.get_by_label("seed")).to_have_value("99")
        expect(page.locator("#tick")).to_have_text("0")
        expect(page.locator("#notices")).to_be_empty()
        viewer.close()
        for tab in (page, other):
            expect(tab.locator(".era")).to_have_text("Offline")
        with animat.view(farm(), port=int(viewer.url[:-1].rpartition(":")[2]), browser=False, block=False):
            expect(page.locator("#notices")).to_contain_text("The server has a new world")
