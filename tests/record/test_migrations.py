"""Contents as earlier versions wrote them carry on."""

import numpy as np
from kept import as_format_2

import animat
from animat.record.restoring import rebuild


def test_scent_that_was_saved_without_weights_fades_on_every_tile():
    world = animat.load({"world": {"size": [40, 40]}})
    world.senses.apply_stimulus(31, 20, animat.Stimulus("scent", "musk", 500, decay=1))
    world.step()
    contents = as_format_2(world)
    del contents.columns["chunk_weight"]
    scape = rebuild(contents, {}, 1).plugins["senses"].scape
    before = scape.grid("scent", "musk")
    assert np.array_equal(before, world.senses.grid("scent", "musk"))
    scape.update()
    np.testing.assert_allclose(scape.grid("scent", "musk").sum(), 499 - np.count_nonzero(before), rtol=1e-6)
