"""What the map and the inspector show, in Chromium."""

import io
import time

import networkx as nx
import numpy as np
from PIL import Image
from playwright.sync_api import expect
from test_page import HEN, color_at, is_hen, point, press
from worlds import make

import animat

PATIENCE = 60  # seconds


def find(page, name):
    page.get_by_label("Find by name").fill(str(name))
    page.keyboard.press("Enter")


def step(page, world):
    tick = world.tick + 1
    page.keyboard.press(".")
    until(page, lambda: world.tick == tick)


def until(page, holds):
    """For what can't be found by a locator, such as the pixels of a canvas."""
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, "it never came true"
        page.wait_for_timeout(50)


def pixels(page):
    return np.asarray(Image.open(io.BytesIO(page.locator("#map").screenshot())), int)[..., :3]


def test_the_dungeon_is_played_by_keys_that_outlive_the_hero(show):
    world = animat.load("dungeon")
    world.answer_defaults()
    ann, goblin = world["Ann"], world[world.ids("Goblin")[0]]
    for each in set(world.ids("Monster").tolist()) - {goblin.id}:
        world.remove(each)
    goblin.place((30.5, 10.5))
    goblin.set("speed", 0)
    with show(world) as (_, page):
        expect(page.locator("#player")).to_contain_text("Bring the amulet")
        expect(page.locator(".traits")).to_contain_text("questamulet")
        for _ in range(6):
            page.keyboard.down("d")  # after the first, the key repeats
        page.keyboard.up("d")
        until(page, lambda: ann.position.x == 11.5)
        press(page, "Play")
        for _ in range(6):
            page.keyboard.press("x")
        until(page, lambda: world.tick == 12 and world.turns.waiting)
        press(page, "Pause")
        assert all((world[name].position - ann.position).length <= 3 for name in ("Bo", "Cy"))

        for name, value in (("strength", 18), ("hp", 999)):
            goblin.set(name, value)
        goblin.place(ann.position)
        ann.set("hp", 99)
        page.keyboard.press("x")
        until(page, lambda: ann.get("hp") < 99 and world.turns.waiting)
        expect(page.locator(".story")).to_contain_text(f"is wounded, and has {ann.get('hp')} hp left")
        page.get_by_label("Action").select_option("pick_up")
        page.get_by_label("thing").fill("amulet")
        press(page, "Do it")
        expect(page.locator(".story")).to_contain_text("fails to pick up amulet")

        goblin.set("might", 999)
        page.keyboard.press("x")
        expect(page.locator("#player button")).to_have_text("Bo")
        expect(page.locator(".story")).to_contain_text("dies")
        page.keyboard.press("x")
        until(page, lambda: world.turns.waiting == world["Bo"])


def test_find_pans_to_what_it_found_and_minds_its_kind(show):
    population = {"Ada": {"template": "Hen", "at": [3, 3]}, "Rex": {"template": "Fox", "at": [30, 10]}}
    with show(make({"Hen": HEN, "Fox": {}}, population, size=(40, 20))) as (_, page):
        find(page, "Fox#1")
        expect(page.locator("#notices")).to_contain_text("the template of #1 is Hen")
        box = page.locator("#map").bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for _ in range(2):  # the second time, it is selected already
            page.mouse.move(*middle)
            page.mouse.down()
            page.mouse.move(middle[0] - 200, middle[1])
            page.mouse.up()
            until(page, lambda: not is_hen(color_at(page, *middle)))
            find(page, "Hen#1")
            until(page, lambda: is_hen(color_at(page, *middle)))


def test_sight_stops_at_a_shut_door_and_a_body_has_its_size(show):
    eyes = {"speed": 1, "radius": 1.5, "senses": {"sight": 15}, "look": {"color": "#ff00ff"}}
    rows = ["." * 20 + ("+" if y == 10 else "#") + "." * 19 for y in range(20)]
    scenario = {
        "world": {"map": {"text": "\n".join(rows), "legend": {"+": {"door": "gate"}}}},
        "doors": {"gate": {}},
        "templates": {"Hen": eyes},
        "population": {"Ada": {"template": "Hen", "at": [14.5, 10.5]}},
    }
    with show(world := animat.load(scenario)) as (_, page):

        def at(x, y):
            return color_at(page, *point(page, world, x, y))

        until(page, lambda: is_hen(at(14.5, 10.5)))
        assert is_hen(at(15.6, 10.5)) and not is_hen(at(16.3, 10.5))
        before = {place: at(*place) for place in ((18.5, 14.5), (24.5, 10.5), (24.5, 15.5), (20.5, 10.5))}
        seen, beyond, hidden, door = before
        assert before[door][0] > 2 * before[door][2]
        expect(page.locator("#legend")).to_contain_text("shut door")
        find(page, "Ada")
        until(page, lambda: at(*seen) != before[seen])
        assert (at(*beyond), at(*hidden)) == (before[beyond], before[hidden])
        world.doors.open("gate")
        while not world.doors["gate"].is_open:
            step(page, world)
        until(page, lambda: at(*beyond) != before[beyond])
        assert at(*hidden) == before[hidden] and at(*door)[0] < before[door][0] - 50


def test_a_thin_line_of_tiles_shows_from_afar(show):
    world = make({}, size=(2400, 1200), layers={"trail": False})
    trail = np.zeros((1200, 2400), np.bool_)
    trail[:, 201::200] = True
    world.terrain.set("trail", trail)
    with show(world) as (_, page):
        expect(page.locator("#inspector")).to_be_hidden()
        for _ in range(2):
            page.keyboard.press("-")

            def lines():
                red = pixels(page)[..., 0]
                return np.count_nonzero(np.diff(red[len(red) // 2] > 180)) // 2

            until(page, lambda: lines() == 11)
    assert np.count_nonzero(np.diff(np.asarray(world.picture(300))[70, :, 0] > 100)) // 2 == 11


def test_a_graph_is_laid_out_and_its_links_lead_to_others(show):
    world = animat.load({"links": {"tie": {}}, "templates": {"Node": {"look": {"color": "#ff00ff"}}}})
    world.add_graph("tie", nx.path_graph(["Ada", "Bo", "Cy"]), template="Node")
    with show(world) as (_, page):
        find(page, "Ada")
        press(page, "Bo")
        expect(page.locator("#inspector h3")).to_have_text("Bo")
        expect(page.locator(".links button")).to_have_text(["Ada", "Cy"])
        assert page.get_by_role("button", name="Wall").count() == 0
        box = page.locator("#map").bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.keyboard.press("f")
        until(page, lambda: is_hen(color_at(page, *middle)))
        linked = pixels(page).sum()
        page.get_by_role("switch", name="tie").click()
        until(page, lambda: pixels(page).sum() < linked - 10_000)


def test_a_shut_lock_says_what_it_needs_and_the_story_keeps_the_rumor(show):
    world = animat.load("village")
    with show(world) as (_, page):
        expect(page.locator("#inspector h3")).to_have_text("Ann")
        page.get_by_label("Timeline").fill("900")
        until(page, lambda: world.tick == 900)
        expect(page.locator(".executable", has_text="work")).to_contain_text("needs workday")
        expect(page.locator(".story li", has_text="gains the key rumor")).to_contain_text("150")
    when = {"all": ["c", {"any": ["a", "b"]}, {"not": "d"}]}
    keys = {name: {"from_game": True} for name in "abcd"}
    mind = {"type": "keylock", "keys": keys, "executables": {"rest": {"action": "wait", "when": when}}}
    with show(world := make({"Hen": {"mind": mind}}, {"Ada": {"template": "Hen"}})) as (_, page):
        for held, needs in (("d", "c and (a or b) and not d"), ("c", "a or b"), ("ad", "c and not d")):
            for name in held:
                animat.keylock.neuron(world["Ada"]).add(name)
            step(page, world)
            expect(page.locator(".executable .chip")).to_have_text(f"needs {needs}")


def test_a_net_lists_the_winner_first_and_marks_what_it_overruled(show):
    world = animat.load("three_minds", threads=1)
    world.step()
    who = next(
        each
        for each in world.ids("Subsumption").tolist()
        if (port := world.why(each).connections["move.heading"]).suppressed_by and port.offered
    )
    with show(world) as (_, page):
        find(page, who)
        expect(page.locator(".messages .overruled")).to_contain_text(
            "wander → move.headingsuppressed by pick_up"
        )
        winner = page.locator(".messages li", has_text="pick_up suppresses move")
        expect(winner).to_be_in_viewport(ratio=1)
        assert winner.bounding_box()["y"] < page.locator(".messages .overruled").bounding_box()["y"]


def test_a_mind_that_a_tree_has_set_aside_is_not_shown_as_current(show):
    forager = {"type": "deliberative", "beliefs": [{"about": "Bush", "that": "edible"}]}
    root = {"selector": [{"if": "alarmed", "do": {"go_to": "home"}}, {"mind": forager}]}
    hen = {"speed": 1, "senses": {"sight": 12}, "needs": {"sustenance": {"value": 0.3}}}
    hen |= {"traits": {"home": [2, 10], "alarmed": False}, "mind": {"type": "tree", "root": root}}
    population = {"Ada": {"template": "Hen", "at": [10, 10]}, "B": {"template": "Bush", "at": [20, 10]}}
    with show(world := make({"Hen": hen, "Bush": {"food": {"value": 0.5}}}, population)) as (_, page):
        for alarmed in (False, True, False):
            world["Ada"].set("alarmed", alarmed)
            step(page, world)
            expect(page.locator(".resting")).to_have_count(int(alarmed))
            expect(page.locator(".chip", has_text="sustenance")).to_be_visible(visible=not alarmed)
            assert ("rests" in str(world.why("Ada"))) == alarmed
        expect(page.locator(".tree-node.running").last).to_contain_text("mind")


def test_the_inspector_shows_a_plan_and_what_others_told(show):
    world = animat.load("heist", threads=1)
    thieves = [world[who] for who in world.ids("Thief")]
    while not (why := next((each for each in map(world.why, thieves) if each.plan), None)):
        assert world.tick < 1000
        world.step(10)
    with show(world) as (_, page):
        find(page, why.name)
        expect(page.locator("#inspector")).to_contain_text(f"Its plan for {why.plan.goal}")
        teller, listener = (world[who] for who in world.ids("Guard")[:2])
        teller.tell("Van", "dangerous")
        for _ in range(10):
            listener.place(teller.position)
            world.step()
        find(page, listener.name)
        expect(page.locator("section[key=Hearsay]")).to_contain_text("Van is dangerous")


OVERFLOWING = """() =>
  [...document.querySelectorAll("#masthead > *, #transport > *, #map > div, #tools > *, aside")]
  .filter((each) => {
    const [own, outer] = [each, each.parentElement].map((it) => it.getBoundingClientRect());
    return own.width && (own.left < outer.left - 1 || own.right > Math.min(outer.right, innerWidth) + 1
      || (each.matches("aside") && each.scrollWidth > each.clientWidth));
  }).map((each) => each.outerHTML.slice(0, 80))"""


def test_narrow_pages_have_room_for_everything_and_cut_text_has_a_tooltip(show):
    kind = "Hen of a very long and most distinguished lineage, on both sides"
    with show(make({kind: HEN}, {"Ada": {"template": kind}}, params={"rate": 0.5})) as (_, page):
        find(page, "Ada")
        expect(page.locator("#legend .label")).to_have_attribute("title", f"{kind}\nShow or hide")
        for width in (800, 390):
            page.set_viewport_size({"width": width, "height": 700})
            for tool in ("Drop", "Noise"):
                page.get_by_title(tool).first.click()
                expect(page.locator("#tools select")).to_be_visible()
                assert page.evaluate(OVERFLOWING) == []
            assert page.get_by_label("Timeline").bounding_box()["width"] > 200
            assert page.locator("#map").bounding_box()["width"] >= min(width, 450)
        assert page.locator("#inspector h3").get_attribute("title") is None
