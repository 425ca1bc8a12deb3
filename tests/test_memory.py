"""The check for free memory, against control groups laid out as Linux shows them."""

from types import SimpleNamespace

import pytest
from worlds import make

from animat import AnimatError
from animat.core import memory

MB = 10**6
MACHINE = 64_000 * MB
UNLIMITED = 2**63 - 4096  # how version 1 says so


@pytest.fixture
def container(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=MACHINE))
    monkeypatch.setattr(memory, "PROCESS", tmp_path)

    def lay_out(membership, mounts, groups):
        (tmp_path / "cgroup").write_text(membership)
        top, lines = tmp_path / "sys fs", ["22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw"]
        escaped = top.as_posix().replace(" ", "\\040")
        lines += [
            f"30 22 0:26 {root} {escaped}/{at} ro,nosuid master:9 - {kind}" for root, at, kind in mounts
        ]
        (tmp_path / "mountinfo").write_text("\n".join(lines) + "\n")
        for group, files in groups.items():
            (top / group).mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                (top / group / f"memory.{name}").write_text(f"{content}\n")

    return lay_out


def v2(limit, used, cached=0):
    stat = f"file {cached}\ninactive_file {cached // 4}\nactive_file {3 * cached // 4}"
    return {"max": limit, "current": used, "stat": stat}


def v1(limit, used, cached=0, inherited=UNLIMITED):
    stat = f"inactive_file 1\nhierarchical_memory_limit {min(limit, inherited)}\ntotal_inactive_file {cached}"
    return {"limit_in_bytes": limit, "usage_in_bytes": used, "stat": stat}


UNIFIED = [("/", "all", "cgroup2 cgroup2 rw,nsdelegate")]
DOCKER = [("/docker/a1", "cpu", "cgroup cgroup rw,cpu"), ("/docker/a1", "memory", "cgroup cgroup rw,memory")]
HYBRID = [("/", "unified", "cgroup2 cgroup2 rw"), ("/", "memory", "cgroup cgroup rw,memory")]
LAYOUTS = {
    "v2 container": ("0::/\n", UNIFIED, {"all": v2(500 * MB, 200 * MB)}, 300 * MB),
    "v2 full of cached files": ("0::/\n", UNIFIED, {"all": v2(500 * MB, 500 * MB, 400 * MB)}, 400 * MB),
    "v2 with no limit": ("0::/\n", UNIFIED, {"all": v2("max", 200 * MB)}, MACHINE),
    "v2 above the machine": ("0::/\n", UNIFIED, {"all": v2(2 * MACHINE, 0)}, MACHINE),
    "v2 over its limit": ("0::/\n", UNIFIED, {"all": v2(500 * MB, 501 * MB)}, 0),
    "v2 job whose other steps use most": (
        "0::/job:7/step/task\n",
        UNIFIED,
        {
            "all/job:7": v2(900 * MB, 800 * MB),
            "all/job:7/step": v2(700 * MB, 100 * MB),
            "all/job:7/step/task": v2("max", 100 * MB),
        },
        100 * MB,
    ),
    "v1 container": (
        "5:cpu:/docker/a1\n4:memory:/docker/a1\n",
        DOCKER,
        {"memory": v1(500 * MB, 450 * MB, 100 * MB)},
        150 * MB,
    ),
    "v1 container in a limited pod": (
        "4:memory:/docker/a1\n",
        DOCKER,
        {"memory": v1(UNLIMITED, 100 * MB, inherited=800 * MB)},
        700 * MB,
    ),
    "v1 beside an empty v2": (
        "4:memory:/job\n1:name=systemd:/other\n0::/other\n",
        HYBRID,
        {"memory": v1(UNLIMITED, 9000 * MB), "memory/job": v1(600 * MB, 100 * MB), "unified/other": {}},
        500 * MB,
    ),
    "v1 with no limit": ("4:memory:/\n", HYBRID, {"memory": v1(UNLIMITED, 9000 * MB)}, MACHINE),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_tightest_limit_holds(layout, container):
    *files, expected = LAYOUTS[layout]
    container(*files)
    assert memory.free_memory() == expected


def test_without_control_groups_the_machine_is_the_limit(container):
    assert memory.free_memory() == MACHINE


def test_a_population_too_large_for_its_container_is_refused(container):
    world = make({"Rock": {}})
    container("0::/\n", UNIFIED, {"all": v2(250 * MB, 200 * MB)})
    with pytest.raises(AnimatError, match=r"does not fit in memory.* 0\.05 free"):
        world.scatter("Rock", 1_000_000)
    assert len(world.scatter("Rock", 1000)) == world.count() == 1000
