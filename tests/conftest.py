import gc
import os
import signal
import sys

import missing_minds
import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

collect_ignore = missing_minds.MISSING  # a mind's own tests

# These start first, so that no core is left with one at the end. The first has machine code of its own, and
# meanwhile the second compiles most of the engine for all the rest.
LONGEST = (
    *("test_shipping.py", "test_patch_examples.py", "test_docs.py", "test_processes.py", "test_page.py"),
    *("test_validation.py", "test_plugins.py", "test_any_sequence.py", "test_replay.py", "test_sweeps.py"),
    *("test_notebook.py", "test_fuzz.py", "test_firefox.py", "test_any_sequence_at_the_fair.py"),
    *("test_history.py", "test_making.py", "test_map.py", "test_server.py", "test_damaged_files.py"),
)


def pytest_addoption(parser):
    parser.addoption("--unchecked", action="store_true", help="test the machine code that users get")


def pytest_configure(config):
    """By default, compiled code checks all its array bounds. Numba reads this when it is imported."""
    if config.getoption("--unchecked"):
        os.environ.pop("NUMBA_BOUNDSCHECK", None)  # 0 would turn off the checks in users' code too
    else:
        os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
        os.environ.setdefault("NUMBA_OPT", "0")  # optimizing most tests' behaviors takes longer than they run
    if hasattr(config, "workerinput"):  # the cores are busy already
        for limit in ("ANIMAT_JOBS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(limit, "1")
    config.option.loadscopereorder = False  # xdist would start with the files that have the most tests
    if missing_minds.MISSING:
        config.pluginmanager.register(missing_minds)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        places = {name: place for place, name in enumerate(LONGEST)}
        items.sort(key=lambda item: places.get(item.path.name, len(LONGEST)))
    gc.freeze()  # or each full collection goes over all the libraries that the tests import


@pytest.fixture
def own_plugins():
    """The plugins that a test registers are forgotten after it."""
    from animat import registry

    yield
    registry._given.clear()
    registry.registered.cache_clear()


@pytest.fixture
def critters(own_plugins, tmp_path, monkeypatch):
    """Registers the manual's two plugins, and gives a function that loads its scenario."""
    import critters_package

    critters_package.write(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    import hares
    from critters import machine, temperature

    import animat
    from animat.plugins import register

    register(machine.StateMachine)
    register(temperature.Temperature)
    yield lambda source="winter.yaml", **options: animat.load(source, **{"behaviors": hares} | options)
    for name in [name for name in sys.modules if name.partition(".")[0] in ("critters", "hares")]:
        del sys.modules[name]
