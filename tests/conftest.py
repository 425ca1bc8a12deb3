import os
import signal

from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--unchecked", action="store_true", help="test the machine code that users get")


def pytest_configure(config):
    """By default, compiled code checks all its array bounds. Numba reads this when it is imported."""
    if config.getoption("--unchecked"):
        os.environ.pop("NUMBA_BOUNDSCHECK", None)  # 0 would turn off the checks in users' code too
    else:
        os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
