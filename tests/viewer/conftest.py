"""Chromium, and pages in it."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from tabs import serve

FLAGS = [
    *("--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"),
    *("--no-first-run", "--enable-unsafe-swiftshader"),
]
PATIENCE = 90_000  # milliseconds; WebGL may be software, and a request may have to compile


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        give_up = pytest.fail if os.environ.get("ANIMAT_REQUIRE_BROWSER") else pytest.skip
        give_up("the viewer's page is tested in Chromium, and there is no `chromium` on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser):
    """Opens a world's page, and fails the test on a script's error or a request that leaves the server."""

    @contextmanager
    def opened(world, paused=True):
        faults = []
        with (
            serve(world, paused) as viewer,
            browser.new_page(viewport={"width": 1200, "height": 640}) as page,
        ):
            page.set_default_timeout(PATIENCE)
            page.on("pageerror", faults.append)
            page.on("request", lambda each: viewer.url[:-1] in each.url or faults.append(each.url))
            page.goto(viewer.url)
            expect(page.locator("#tick")).to_be_visible()
            yield viewer, page
        assert not faults

    return opened
