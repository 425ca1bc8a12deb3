"""Where steps end among walls and costly ground. A world with neither never loads this code.

`plan_steps` leaves the end of each walker's step in its route, and `motion` then takes the step.
"""

from animat.body.actions import IntentFlag, PhaseRole, Verb, first_actor, last_actor
from animat.body.approach import end_of_walk
from animat.body.motion import (
    ONTO_TILE,
    Motion,
    Mover,
    following_distance,
    intended_step,
    pursued_place,
    tile_center,
)
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import Floats, Ints, inlined, kernel
from animat.core.random import Stream, key_for
from animat.core.vec import Vec, read
from animat.model.traits import Trait, trait
from animat.space.bounds import offset
from animat.space.lines import afford, sweep
from animat.space.routes import RouteState, has_route
from animat.space.scatter import free_point
from animat.space.tiles import bars
from animat.space.walking import Way, walk

# A follower with turns still ahead keeps its route until the target has strayed by this share of the gap.
STRAYING = 0.25


@inlined
def _end_of_move(s: Motion, row: int) -> Vec:
    here, wanted = read(s.position, row), read(s.intent_place, row)
    mobility = s.mobility[s.kind[row]]
    if s.intent_target[row] == ONTO_TILE:
        there = tile_center(s, here + wanted)
        return here if bars(s, mobility, int(there.x), int(there.y)) else there
    step = intended_step(s, row)
    # The ground scales a step as it does speed: mud shortens it and a road lengthens it.
    if s.tile_cost.shape[0]:
        far = step * (1 / min(s.cheapest[mobility], 1.0))
        step = far * afford(s, here, far, step.length, mobility)[0]
    return sweep(s, here, here + step, mobility)


@inlined
def plan_move(s: Motion, row: int) -> None:
    there, route = _end_of_move(s, row), s.route[row, 0]
    route.x, route.y, route.z, route.plan = there.x, there.y, there.z, RouteState.NONE


@inlined
def _aim(s: Motion, row: int, target: Vec) -> Vec:
    route = s.route[row, 0]
    if route.count > 1 and has_route(route) and route.version == s.ground_version:
        earlier = Vec(route.goal_x, route.goal_y, target.z)
        if offset(s, earlier, target).length < STRAYING * offset(s, read(s.position, row), target).length:
            return earlier
    return target


@kernel
def plan_steps(s: Motion, phase: int, rows: Ints, waiting: Ints, worker: int, start: int, stop: int) -> int:
    """Find where the steps end for these rows or, given none, for all who follow nobody.

    Those who need the router are listed in `waiting`, from `start` to the place that is returned.
    """
    listed = start
    for at in range(start, stop):
        row = rows[at] if len(rows) else at
        verb, moving = s.verb[row], s.intent_flags[row] & IntentFlag.LEGS and s.intent_verb[row] == Verb.MOVE
        if not (moving or verb == Verb.GO_TO or len(rows)):
            continue
        part = s.part[phase, s.kind[row]]
        if part == PhaseRole.NONE or not s.alive[row] or not first_actor(s) <= row < last_actor(s):
            continue
        if moving:
            plan_move(s, row)
        elif part == PhaseRole.LAST:
            if verb == Verb.GO_TO:
                goal, short = end_of_walk(s, worker, row)
            else:
                other = living_row(s, s.target[row])
                if other == NO_ROW:
                    continue
                goal, short = _aim(s, row, pursued_place(s, row, other)), following_distance(s, row, other)
            speed, by_game = trait(s, row, Trait.SPEED), s.mover[s.kind[row]] == Mover.GAME
            way, _ = walk(s, worker, row, read(s.position, row), goal, speed, short, by_game)
            if way == Way.WAIT:
                waiting[listed], listed = row, listed + 1
    return listed


@kernel
def draw_free_places(s: Motion, box: Floats, kinds: Ints, places: Floats) -> int:
    """Fill `places` with x and y for the next ids, of these templates, in a box. 0 if none is free."""
    for at in range(len(places) // 2):
        key = key_for(s.seed, Stream.PLACE, s.tick, s.last_id + 1 + at)
        found, place = free_point(s, key, Vec(box[0], box[1]), Vec(box[2], box[3]), s.mobility[kinds[at]])
        if not found:
            return 0
        places[2 * at], places[2 * at + 1] = place.x, place.y
    return 1
