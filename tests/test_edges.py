"""What callers keep, and the odd files that they pass."""

import io
import os
import threading

import numpy as np
import pytest
from worlds import python

import animat
from animat import AnimatError


@pytest.fixture
def world():
    return animat.load("forager")


def test_appointments_are_copies(world):
    appointment = world.schedule(5, who="H-01", go_to=[3, 3])
    before = world.digest()
    with pytest.raises(animat.AnimatError, match="cancel"):
        appointment.command["go_to"][0] = 7
    with pytest.raises(animat.AnimatError, match="cancel"):
        world.timeline[0].command["who"] = "nobody"
    assert world.digest() == before
    assert world.cancel(appointment)


def test_another_worlds_appointment_cancels_nothing(world):
    world.schedule(5, signal="ours")
    assert not world.cancel(animat.load("forager").schedule(9, signal="theirs"))
    assert world.timeline[0].command == {"signal": "ours"}


def test_looping_over_a_world_gives_the_living(world):
    world.remove("FS_01")
    assert [each.name for each in world] == ["H-01", "TS_01"]


def closed():
    file = io.BytesIO()
    file.close()
    return file


@pytest.mark.parametrize(
    "call",
    [
        lambda world: world.save(closed()),
        lambda world: world.save(io.BufferedReader(io.BytesIO())),
        lambda world: world.save("a\0b"),
        lambda world: animat.load(closed()),
        lambda world: world.on(np.array([1, 2])),
        lambda world: world.place([1], [[10**400, 1]]),
    ],
)
def test_odd_arguments_are_refused(world, call):
    with pytest.raises(AnimatError):
        call(world)


@pytest.mark.skipif(os.name != "posix", reason="needs links, modes and named pipes")
def test_saving_keeps_links_modes_and_pipes(world, tmp_path):
    real, link, pipe = tmp_path / "real", tmp_path / "link", tmp_path / "pipe"
    real.touch(0o600)
    link.symlink_to(real)
    world.save(link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert animat.load(real).digest() == world.digest()

    os.mkfifo(pipe)
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    world.save(pipe)
    reader.join(10)
    assert pipe.is_fifo() and animat.load(io.BytesIO(received[0])).digest() == world.digest()


def test_a_run_that_could_not_be_saved_does_not_start(tmp_path):
    result = python("-m", "animat", "run", "forager", "--follow", "H-01", "--save", tmp_path)
    assert (result.returncode, result.stdout) == (2, "")


def test_one_who_is_followed_twice_is_narrated_once():
    result = python("-m", "animat", "run", "forager", "--follow", "H-01", "--follow", "1", "--ticks", "1")
    assert result.stdout.count("sees FS_01") == 1


def test_a_later_subscriber_hears_only_of_new_memories(world):
    world.on("decision")
    world.step(2999)
    memories = world.on("memory")
    world.step()
    assert [event.memory.who for event in memories] == ["TS_01"]
