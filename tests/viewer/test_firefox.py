"""The page in Firefox, which is driven over WebDriver BiDi."""

import base64
import io
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

import numpy as np
import pytest
from PIL import Image
from tabs import PATIENCE, serve
from websockets.sync.client import connect
from worlds import make

PREFERENCES = {
    "network.dns.disabled": True,  # the page is at an address, and nothing else is to be reached
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "app.update.disabledForTesting": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",  # the value that Firefox takes for none
    **dict.fromkeys(
        (
            "app.normandy.enabled",
            "app.shield.optoutstudies.enabled",
            "app.update.auto",
            "browser.newtabpage.enabled",
            "browser.region.update.enabled",
            "browser.safebrowsing.malware.enabled",
            "browser.safebrowsing.phishing.enabled",
            "datareporting.healthreport.uploadEnabled",
            "datareporting.policy.dataSubmissionEnabled",
            "datareporting.usage.uploadEnabled",
            "dom.ipc.processPrelaunch.enabled",
            "dom.push.connection.enabled",
            "extensions.systemAddon.update.enabled",
            "extensions.update.enabled",
            "media.gmp-manager.updateEnabled",
            "network.captive-portal-service.enabled",
            "network.connectivity-service.enabled",
            "nimbus.rollouts.enabled",
            "toolkit.telemetry.enabled",
            "toolkit.telemetry.unified",
        ),
        False,
    ),
    "webgl.force-enabled": True,  # also with Mesa's software renderer
}
ENVIRONMENT = {
    "MOZ_CRASHREPORTER_DISABLE": "1",
    "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",  # or `services.settings.server` is ignored
    # WebGL from Mesa, with no screen and no graphics card.
    "MOZ_WEBGL_FORCE_EGL": "1",
    "EGL_PLATFORM": "surfaceless",
    "LIBGL_ALWAYS_SOFTWARE": "1",
}
WITHOUT_WEBGL = """() => {
  const { prototype } = HTMLCanvasElement, { getContext } = prototype;
  prototype.getContext = function (kind, options) {
    return kind === "webgl2" ? null : getContext.call(this, kind, options);
  };
}"""
ENTER = "\ue007"
HEN = {"speed": 1, "look": {"color": "#ff00ff", "shape": "disk", "size": 3}}


def give_up(reason):
    (pytest.fail if os.environ.get("ANIMAT_REQUIRE_BROWSER") else pytest.skip)(reason)


def eventually(look):
    deadline = time.monotonic() + PATIENCE
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return found


class Firefox:
    """Its one tab. `errors` has what scripts threw or logged as one."""

    def __init__(self, socket):
        self._socket, self._numbers, self.errors = socket, count(), []
        self.ask("session.new", capabilities={})
        self.ask("session.subscribe", events=["log.entryAdded"])
        self.tab = self.ask("browsingContext.getTree")["contexts"][0]["context"]
        self.ask("browsingContext.setViewport", context=self.tab, viewport={"width": 1200, "height": 640})

    def ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._numbers), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(PATIENCE)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self.ask("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, expression):
        reply = self.ask(
            "script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=False
        )
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    def text(self, selector):
        return self.evaluate(
            f"(at => at?.value ?? at?.innerText ?? '')(document.querySelector('{selector}'))"
        )

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.ask("input.performActions", context=self.tab, actions=[source])

    def type(self, keys):
        self._act("key", [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")])

    def click(self, x, y):
        presses = [{"type": way, "button": 0} for way in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def screenshot(self):
        encoded = self.ask("browsingContext.captureScreenshot", context=self.tab)["data"]
        return Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        give_up("the viewer's page is tried in Firefox, and there is no `firefox-esr` or `firefox` on PATH")
    home = tmp_path_factory.mktemp("firefox")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (home / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", home, "--remote-debugging-port", "0"]
    settings = ENVIRONMENT | {"HOME": str(home)}
    with subprocess.Popen([*command, "about:blank"], env=os.environ | settings) as process:
        try:
            notice = home / "WebDriverBiDiServer.json"
            assert eventually(lambda: notice.exists() or process.poll() is not None) and notice.exists()
            address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(notice.read_text()))
            with connect(address, proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@contextmanager
def stepped(firefox):
    """Opens a world's page and steps it once. Fails on any error in the page."""
    world = make({"Hen": HEN}, {"Ada": {"template": "Hen", "at": [10.5, 5.5]}}, size=(40, 20))
    with serve(world) as viewer:
        firefox.errors.clear()
        firefox.open(viewer.url)
        assert eventually(lambda: firefox.text("#tick") == "0")
        firefox.type(".")
        assert eventually(lambda: firefox.text("#tick") == "1") and world.tick == 1
        yield
        firefox.evaluate("console.error('the last')")
        firefox.open("about:blank")
        assert firefox.errors == ["the last"]


def find_hen(firefox):
    """The middle of its disk, which outweighs the legend's."""
    red, green, blue = np.array(firefox.screenshot()).T
    across, down = np.nonzero((red > 200) & (green < 60) & (blue > 200))
    return len(across) > 800 and (int(np.median(across)), int(np.median(down)))


def test_the_page_steps_draws_and_selects(firefox):
    if not firefox.evaluate("!!document.createElement('canvas').getContext('webgl2')"):
        give_up("this Firefox has no WebGL 2; on Linux it needs Mesa's EGL and its software renderer")
    with stepped(firefox):
        place = eventually(lambda: find_hen(firefox))
        assert place, "the hen was not drawn"
        assert "Ada" not in firefox.text("#inspector") and "WebGL" not in firefox.text("#map")
        firefox.click(*place)
        assert eventually(lambda: "Ada" in firefox.text("#inspector"))


def test_without_webgl_the_page_says_so_and_the_rest_works(firefox):
    script = firefox.ask("script.addPreloadScript", functionDeclaration=WITHOUT_WEBGL)
    with stepped(firefox):
        firefox.ask("script.removePreloadScript", **script)
        assert "no WebGL 2" in firefox.text("#map")
        firefox.evaluate("document.querySelector('[aria-label^=Find]').focus()")
        firefox.type(f"Ada{ENTER}")
        assert eventually(lambda: "Ada" in firefox.text("#inspector"))
