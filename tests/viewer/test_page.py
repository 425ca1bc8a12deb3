"""The page itself, in Chromium."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect
from worlds import make

import animat

HEN = {"speed": 1, "look": {"color": "#ff00ff", "shape": "disk", "size": 3}}


def farm():
    return make({"Hen": HEN}, {"Ada": {"template": "Hen", "at": [10.5, 5.5]}}, size=(40, 20))


def point(page, world, x, y):
    """Where a place is on the screen, while the map shows the whole of a wide world."""
    box = page.locator("#map").bounding_box()
    scale, (width, height) = (box["width"] - 40) / world.size[0], world.size
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + 22
    return middle[0] + (x - width / 2) * scale, middle[1] + (y - height / 2) * scale


def color_at(page, x, y):
    shot = page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
    return Image.open(io.BytesIO(shot)).getpixel((0, 0))[:3]


def is_hen(color):
    return color[0] > 200 and color[1] < 60 and color[2] > 200


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_map_draws_picks_pans_and_follows(show):
    with show(world := farm()) as (_, page):
        x, y = point(page, world, 10.5, 5.5)
        assert is_hen(color_at(page, x, y)) and not is_hen(color_at(page, x + 60, y))
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 60, y)
        page.mouse.up()
        page.mouse.wheel(0, -200)
        page.mouse.click(x + 60, y)
        expect(page.locator("#inspector h3")).to_have_text("Ada")
        assert is_hen(color_at(page, x + 60, y)) and not is_hen(color_at(page, x, y))
        page.keyboard.press("f")
        expect(page.get_by_label("Follow")).to_have_attribute("aria-pressed", "true")
        box = page.locator("#map").bounding_box()
        assert is_hen(color_at(page, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))


def test_the_tools_change_the_world_and_a_snapshot_downloads(show):
    with show(world := farm()) as (_, page):
        press(page, "Wall")
        page.mouse.move(*point(page, world, 20.5, 3.5))
        page.mouse.down()
        page.mouse.move(*point(page, world, 20.5, 8.5))
        page.mouse.up()
        press(page, "Drop")
        page.mouse.click(*point(page, world, 20.5, 5.5))
        expect(page.locator("#notices")).to_contain_text("wall")
        page.mouse.click(*point(page, world, 30.5, 5.5))
        press(page, "Noise")
        page.mouse.click(*point(page, world, 5.5, 15.5))
        expect(page.get_by_role("switch", name="noise")).to_be_checked()
        assert world.terrain.get("solid").nonzero()[0].tolist() == [3, 4, 5, 6, 7, 8]
        assert world.positions()[1] == pytest.approx((30.5, 5.5, 0), abs=0.2)
        with page.expect_download() as download:
            press(page, "Save snapshot")
        assert animat.load(download.value.path()).digest() == world.digest()


def test_the_transport_steps_scrubs_and_restarts(show):
    with show(animat.load("meadow", threads=1)) as (viewer, page):
        tick = page.locator("#tick")
        page.keyboard.press(".")
        expect(tick).to_have_text("1")
        page.get_by_label("Timeline").fill("120")
        expect(tick).to_have_text("120")
        assert page.locator(".option.chosen .criterion").count() == 4
        expect(page.locator(".entry").first).to_be_attached()
        expect(page.locator(".chart polyline")).not_to_have_count(0)
        page.get_by_label("Timeline").fill("40")
        press(page, "Step back (,)")
        expect(tick).to_have_text("39")
        press(page, "Replay")
        press(page, "Play")
        expect(page.locator(".era")).to_have_text("Live")
        expect(tick).not_to_have_text("120")
        press(page, "Pause")
        page.get_by_label("pack count").fill("11")
        press(page, "Restart")
        expect(tick).to_have_text("0")
        assert viewer.world.count("Wolf") == 12


def test_each_kind_of_mind_has_its_picture(show):
    world = animat.load("three_minds", threads=1)
    world.step(150)
    with show(world) as (_, page):
        for template, part in (("Subsumption", ".net .wire.active"), ("KeyLock", ".executable.chosen")):
            page.get_by_label("Find by name").fill(str(world.ids(template)[0]))
            page.keyboard.press("Enter")
            expect(page.locator(part).first).to_be_attached()
        chosen = world.why(int(world.ids("KeyLock")[0])).chosen
        expect(page.locator(".executable.chosen strong")).to_have_text(chosen)


def test_plugins_draw_their_own_panels(show, critters):
    world = critters()
    world.step(15)
    with show(world) as (_, page):
        page.get_by_label("Find by name").fill("hazel")
        page.keyboard.press("Enter")
        expect(page.locator("section[key=InState] .chip.lit")).to_have_text("huddle")
        expect(page.locator("section[key=Feeling] output")).to_have_text(f"{world.why('hazel').degrees:.1f}")


def test_forms_answer_questions_and_keys_play_turns(show):
    traits = {
        "age": {"type": "int", "initializer": {"ask": "How old?", "min": 1, "max": 99}},
        "job": {"type": "str", "initializer": {"ask": "Job?", "choice": ["bard", "smith"]}},
        "wits": {"type": "int", "initializer": {"ask": "Wits?", "dice": "3D6"}},
    }
    shop = {"contents": {"ask": "Buy?", "offer": {"Torch": 4}, "budget": 10}}
    templates = {"Torch": {}, "Hero": {"speed": 1, "mind": "external", "traits": traits, "initializer": shop}}
    world = make(templates, {"Ann": {"template": "Hero", "at": [5.5, 5.5]}}, turns={})
    with show(world, paused=False) as (_, page):
        page.get_by_label("How old?").fill("31")
        page.keyboard.press("Enter")
        expect(page.get_by_label("How old?")).to_have_count(0)
        press(page, "smith")
        press(page, "Roll 3D6")
        page.get_by_role("spinbutton", name="Torch costs").fill("3")
        press(page, "Buy")
        expect(page.get_by_role("alert")).to_contain_text("10")
        page.get_by_role("spinbutton", name="Torch costs").fill("2")
        press(page, "Buy")
        expect(page.locator("#player")).to_contain_text("Ann")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#tick")).to_have_text("1")
        page.get_by_label("Action").select_option("go_to")
        page.get_by_label("place").fill("6.5, 4.5")
        press(page, "Do it")
        expect(page.locator("#inspector")).to_contain_text("Hero at 6, 4")
    ann = world["Ann"]
    assert (ann.get("age"), ann.get("job"), len(ann.contents)) == (31, "smith", 2)
    assert 3 <= ann.get("wits") <= 18


def test_names_stay_text_and_troubles_are_shown(show):
    @animat.behavior(compiled=False)
    def brittle(me):
        raise ValueError("<i>snapped</i>")

    name = "<img src=x onerror=alert(1)>"
    world = make({"<b>Hen</b>": {"mind": "brittle"}}, {name: {"template": "<b>Hen</b>"}}, behaviors=[brittle])
    with show(world, paused=False) as (viewer, page):
        expect(page.locator("#inspector h3")).to_have_text(name)
        expect(page.locator("#legend")).to_contain_text("<b>Hen</b>")
        expect(page.locator("#notices")).to_contain_text("<i>snapped</i>")
        viewer.close()
        expect(page.locator("#notices")).to_contain_text("Not connected")


def test_traits_are_shown_as_they_are_and_the_keeper_of_turns_is_not_offered(show):
    traits = {
        "course": {"type": "vector", "value": [-0.25, 0.75]},
        "motto": {"type": "str", "value": "(1.5, 2, 0)"},
    }
    population = {"Ada": {"template": "Hen"}, "keeper": {"template": "SystemObjectTemplate"}}
    with show(make({"Hen": HEN | {"traits": traits}}, population)) as (_, page):
        page.get_by_label("Find by name").fill("Ida")
        page.keyboard.press("Enter")
        expect(page.locator("#notices")).to_contain_text("did you mean")
        page.get_by_label("Find by name").fill("Ada")
        page.keyboard.press("Enter")
        expect(page.locator(".traits .fact")).to_have_text(["course(-0.25, 0.75)", "motto(1.5, 2, 0)"])
        assert page.locator("#notices .bad").count() == 0
        press(page, "Drop")
        expect(page.get_by_label("What to drop").locator("option")).to_have_text(["Hen"])
        expect(page.locator("#legend .label")).to_have_text(["Hen"])


def test_a_measures_caption_is_of_the_tick_that_is_shown(show):
    world = animat.load("double_bridge")
    with world.record() as recording:
        north = world.run(120)["north"]
    with show(recording.replay()) as (_, page):
        expect(page.locator("#charts h2")).to_contain_text("0 to 120")
        for tick in (0, 100):
            page.get_by_label("Timeline").fill(str(tick))
            expect(page.locator("figcaption", has_text="north")).to_have_text(f"north: {north[tick]:g}")


@animat.behavior(compiled=False)
def peck(me):
    if me.tick < 0:
        me.die()
    elif me.tick > 0 and len("<img src=x>") > me.speed:
        me.face((1, 0))


def test_the_inspector_shows_a_function_with_the_path_that_it_took(show):
    hens = {"Ada": {"template": "Hen", "at": [10.5, 5.5]}}
    world = make({"Hen": HEN | {"mind": "peck"}}, hens, size=(40, 20), behaviors=[peck])
    with show(world) as (_, page):
        page.keyboard.press(".")
        expect(page.locator("#tick")).to_have_text("1")
        page.mouse.click(*point(page, world, 10.5, 5.5))
        expect(page.locator(".call > code")).to_have_text("me.face((1, 0))")
        expect(page.locator(".line.acted")).to_contain_text("me.face((1, 0))")
        expect(page.locator(".line.ran")).to_have_count(3)
        expect(page.locator(".line .step").last).to_have_text('len("<img src=x>") > me.speed11, 1yes')
        assert page.locator("#inspector img").count() == 0
