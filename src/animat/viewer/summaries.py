"""What a frame's header says of the world as a whole."""

from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np

from animat.viewer import edits
from animat.viewer.messages import MOST_OVERLAYS, WINDOW
from animat.viewer.session import Session

MOST_QUESTIONS, MOST_MARKS, MOST_NAMES, MOST_GROUNDS = 12, 200, 200, 24
# Watching anyone slows the ticks of a large crowd, so there it is left to the user.
MOST_PRESELECTING = 20_000


def scene(session: Session) -> dict[str, Any]:
    """What stays the same until a restart."""
    world = session.world
    return {
        "title": session.title,
        "size": world.size,
        "wraps": world.wraps,
        "hasSpace": world.has_space,
        "goal": world.goal,
        "windowSide": WINDOW,
        "mostOverlays": MOST_OVERLAYS,
        "names": list(islice(world.names.items(), MOST_NAMES)),
        "star": _preselected(session),
        "shading": world.scenery.usual_shading,
        "looks": [asdict(look) | {"outline": look.outline} for look in world.scenery.looks],
        "shadings": world.scenery.shadings,
        "groundLayer": world.scenery.ground_layer,
        "groundKey": list(islice(world.scenery.ground_key.items(), MOST_GROUNDS)),
        "stimuli": {name: each.type for name, each in edits.stimuli(world).items()},
        "marks": sorted({each.tick for each in world.timeline})[:MOST_MARKS],
    }


def status(session: Session, tabs: int) -> dict[str, Any]:
    world, timeline = session.world, session.timeline
    questions = world.questions if timeline.live else []
    return {
        "tick": world.tick,
        "first": timeline.first,
        "last": timeline.last,
        "end": timeline.last if timeline.present is None else max(world.ticks, timeline.last, session.goal),
        "live": timeline.live,
        "recorded": timeline.present is None,
        "playing": session.playing or world.tick < session.goal,
        "speed": session.speed,
        "tabs": tabs,
        "trouble": session.trouble,
        "stopped": timeline.stopped if timeline.live else None,
        "overlays": [
            *(each._asdict() for each in world.scenery.overlays),
            *({"type": "links", "id": each.kind, "color": each.color} for each in world.scenery.link_looks),
        ],
        "windy": world.scenery.wind(np.s_[:1, :1]) is not None,
        "player": session.keyboard.describe(world) if timeline.live else None,
        "questions": [each.as_dict() for each in questions[:MOST_QUESTIONS]],
        "unanswered": len(questions),
    }


def _preselected(session: Session) -> int | None:
    """Whom to select at first: the player, or else one with a mind, by preference a named one."""
    world = session.world
    if world.count() > MOST_PRESELECTING:
        return None
    if player := session.keyboard.player(world):
        return player.id
    creatures = [look.template for look in world.scenery.looks if look.creature]
    named = [who for who in islice(world.names.values(), MOST_NAMES) if who in world]
    firsts = sorted(who for template in creatures for who in world.ids(template)[:1].tolist())
    return next((who for who in (*named, *firsts) if world.why(who).minds), None)
