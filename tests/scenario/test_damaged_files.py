import pytest
from damaged_files import READERS, loads


@pytest.mark.parametrize("reader", READERS)
def test_damaged_input_gives_a_world_or_an_animat_error(reader, tmp_path, critters):
    outcomes = {loads(reader, seed, tmp_path) for seed in range(150)}
    assert outcomes == {True, False}
