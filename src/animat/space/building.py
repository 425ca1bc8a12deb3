"""Changes to one tile by live code. The terrain plugin catches up with them before anyone is routed."""

from animat.core.jit import compiled
from animat.space.tiles import Blocks, Tiles, date_change


@compiled
def set_blocks(s: Tiles, x: int, y: int, what: int, value: bool) -> None:
    """Set or clear some of a tile's `Blocks` bits."""
    before = int(s.blocks[y, x])
    after = before | what if value else before & ~what
    if after != before:
        s.blocks[y, x], s.walls_changed, s.walls_built = after, s.walls_changed + 1, 1
        # Those who cross ground that blocks only feet care about the other bits too.
        if (after ^ before) & Blocks.FEET or s.tile_word.shape[0]:
            date_change(s, x, y)


@compiled
def set_cost(s: Tiles, x: int, y: int, cost: float) -> None:
    if s.tile_cost[y, x] != cost:
        s.tile_cost[y, x] = cost
        date_change(s, x, y)
