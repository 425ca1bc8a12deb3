"""Drives a player: an external creature by its actions, and any other by its input sensors."""

from typing import Any

from animat import Entity, Vec, World

DIRECTIONS = {
    **dict.fromkeys(("w", "arrowup"), Vec(0, -1)),
    **dict.fromkeys(("a", "arrowleft"), Vec(-1, 0)),
    **dict.fromkeys(("s", "arrowdown"), Vec(0, 1)),
    **dict.fromkeys(("d", "arrowright"), Vec(1, 0)),
}
WAIT = "x"
# The other names that an input sensor may know a key by.
ALIASES = {
    "arrowup": ("up", "w"),
    "arrowleft": ("left", "a"),
    "arrowdown": ("down", "s"),
    "arrowright": ("right", "d"),
    " ": ("space",),
}


def _has_stand_in(world: World, player: Entity) -> bool:
    return not player.taken_over and bool(getattr(world.why(player), "stand_in", None))


class Keyboard:
    def __init__(self) -> None:
        self._held: set[str] = set()
        self._struck: set[str] = set()  # since the last tick, so that a quick tap isn't lost
        self._sent: set[str] = set()
        self._player: int | None = None
        self._relieved: int | None = None  # whom the keys last took over from a stand-in

    def press(self, keys: list[str]) -> None:
        held = {key.lower() for key in keys}
        self._struck |= held - self._held
        self._held = held

    def choose(self, world: World, favorite: int | None = None) -> None:
        """Find someone to drive. That takes a search, so it is not done on every tick."""
        ids = [each.id for each in world.players]
        ids += [who for template in world.inputs for who in world.ids(template).tolist()]
        self._player = next((who for who in (favorite, self._player, *ids[:1]) if who in ids), None)

    def player(self, world: World) -> Entity | None:
        if world.turns and world.turns.waiting:
            return world.turns.waiting
        if self._player is not None and self._player not in world:
            self.choose(world)
        if self._player is None:
            return None
        chosen = world[self._player]  # on another branch, it may never have been taken over
        return chosen if chosen.controlled or chosen.template in world.inputs else None

    def describe(self, world: World) -> dict[str, Any] | None:
        """Who is driven, the keys that do it, and how to say so."""
        if (player := self.player(world)) is None:
            return None
        if player.controlled:
            keys, hint = [*DIRECTIONS, WAIT], ["W", "A", "S", "D", *(["X"] if world.turns else [])]
        else:
            hint = world.inputs[player.template]
            names = [name.lower() for name in hint]
            keys = [*names, *(key for key, others in ALIASES.items() if set(others) & set(names))]
        return {"id": player.id, "name": player.name, "keys": keys, "hint": hint, "turns": bool(world.turns)}

    def is_due(self, world: World) -> bool:
        """Whether the round to come will stop at the player's turn, after the turns that go before it."""
        player, turns = self.player(world), world.turns
        if not (player and turns) or turns.midway or world.questions:
            return False
        return player.controlled and not (player.intention or player.busy or _has_stand_in(world, player))

    def drive(self, world: World) -> bool:
        """Call this before each tick; it says whether it acted. In a world of turns, a stroke is one turn."""
        keys, self._struck = self._struck | (set() if world.turns else self._held), set()
        has_died = self._relieved is not None and self._relieved not in world
        if not (keys or self._sent or has_died) or (player := self.player(world)) is None:
            return False
        if (keys or has_died) and _has_stand_in(world, player):
            player.take_over()
            self._relieved = player.id
        elif has_died:
            self._relieved = None
        if not player.controlled:
            names = keys | {alias for key in keys for alias in ALIASES.get(key, ())}
            if keys != self._sent:
                inputs = world.inputs[player.template]
                player.order(input={name: 1 for name in inputs if name.lower() in names})
            self._sent = keys
        elif direction := sum({DIRECTIONS[key] for key in keys & DIRECTIONS.keys()}, Vec()):
            if world.turns:
                actions = {each.name: each for each in player.actions}
                walk = actions.get(world.walk, actions["step"])
                player.intend(walk.name, **{each.name: direction for each in walk.parameters[:1]})
            else:
                player.intend("move", step=direction.unit() * player.get("speed"))
        elif WAIT in keys:
            player.intend("wait")
        return bool(keys)
