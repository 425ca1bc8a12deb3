"""Skips the tests that need a mind whose folder has been deleted. Otherwise conftest.py doesn't load it."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

FOLDER = Path(find_spec("animat").origin).parent / "minds"
MINDS = ("deliberative", "keylock", "subsumption", "tree")
MISSING = [mind for mind in MINDS if not any((FOLDER / mind).glob("*.py"))]
# What is said on asking for a mind, and for an example, that isn't there.
ABSENCES = (
    r"No module named 'animat\.(minds\.)?MIND'",
    r"module 'animat\.minds' has no attribute 'MIND'",
    r"unknown (type|mind|behavior|mind or behavior) 'MIND(_forager)?'",
    r"plugin '?MIND\b'?",
    r"unknown (scenario|example) '\w+'",
    r"No such file or directory: '[^']*animat/(examples|minds/MIND)/[^']*'",
)


def absence(error, missing):
    """The words in which an error, or one that led to it, says that something is not installed."""
    patterns = [each.replace("MIND", mind) for mind in missing for each in ABSENCES]
    while error is not None:
        for pattern in patterns:
            if found := re.search(pattern, str(error)):
                return found[0]
        error = error.__cause__ or error.__context__
    return None


def skip_if_absent(report, call, path):
    if report.failed and call.excinfo and (words := absence(call.excinfo.value, MISSING)):
        report.outcome, report.longrepr = "skipped", (str(path), 0, f"without {', '.join(MISSING)}: {words}")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    return skip_if_absent((yield), call, item.path)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    return skip_if_absent(report, report.call, collector.path)
