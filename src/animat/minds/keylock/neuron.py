"""One creature's keys, as the program that owns the world sees them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

from animat.core.errors import AnimatError
from animat.core.readonly import frozen, read_only, thawed
from animat.minds.keylock import commands as c
from animat.minds.keylock.design import Mind
from animat.minds.keylock.explanation import HeldKey, held_keys
from animat.minds.keylock.lexicon import OBJECT
from animat.minds.keylock.plugin import KeyLockPlugin
from animat.minds.keylock.spec import FOREVER, KeyLockMind
from animat.model.problems import validate
from animat.world.arguments import text
from animat.world.entity import Entity, Who
from animat.world.world import World


@read_only("call add, drop or input")
class EntityNeuron:
    """What the game changes here takes effect at once, so minds see it on the next tick."""

    def __init__(self, entity: Entity) -> None:
        if not isinstance(entity, Entity):
            raise AnimatError(f'neuron takes an entity, such as world["Ann"], got {entity!r:.60}')
        if (plugin := entity._engine.plugins.get(KeyLockPlugin.name)) is None:
            raise AnimatError(c.KeyOrder.unhandled)
        self._entity, self._mind = entity, cast(KeyLockPlugin, plugin).keylock
        with entity._guard:
            self._mind.host.holder(entity._row)

    def keys(self, name: str | None = None) -> list[HeldKey]:
        """The keys that it holds, or those of one name, most attractive first."""
        with self._entity._guard:
            me = self._mind.host.holder(self._entity._row)
            if name is not None:
                self._mind.host.key(me, text("name", name))
            held = [key for key in held_keys(me, self._mind.payloads) if name in (None, key.name)]
        return sorted(map(self._shown, held), key=lambda key: -key.attraction)

    def _shown(self, key: HeldKey) -> HeldKey:
        """A dict with a key's fields is a copy. Any other payload is the object that the key carries."""
        if isinstance(key.payload, dict) and {*self._mind.payloads.lexicon.fields_of[key.name]} - {OBJECT}:
            fix = "call neuron.drop(name) and neuron.add(name, payload)"
            return replace(key, payload=frozen(key.payload, "a key's payload", fix, deep=False))
        return key

    def __contains__(self, name: str) -> bool:
        return bool(self.keys(name))

    def input(self, *pressed: str, **values: float) -> None:
        """Set all that its input sensors read until the next call: names that are pressed, and amounts."""
        self._entity._order(input={text("input", name): 1 for name in pressed} | values)

    def add(
        self,
        name: str,
        payload: Any = None,
        *,
        attraction: float | None = None,
        lasts: int | str | None = None,
    ) -> None:
        """Make a key. An object in its payload is kept as it is, not copied."""
        lasts = "forever" if lasts == FOREVER else lasts
        given = {"add_key": name, "payload": thawed(payload), "attraction": attraction, "lasts": lasts}
        with self._entity._guard:
            self._entity._engine.apply(validate(c.AddKey, {"who": self._entity.id, **given}))

    def drop(self, name: str) -> None:
        """Remove all keys of a name."""
        self._entity._order(drop_key=name)

    def give(self, name: str, to: Who) -> None:
        """Hand over its most attractive key of a name."""
        self._entity._order(trade_key=name, to=to)

    def copy(self, name: str, to: Who) -> None:
        """Like `give`, but keep it too."""
        self._entity._order(trade_key=name, to=to, keep=True)

    def swap(self, name: str, gets: str, to: Who) -> None:
        """Give one key for another: both change hands, or neither."""
        self._entity._order(trade_key=name, to=to, gets=gets)


neuron = EntityNeuron


def _designs(mind: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The key-lock minds in a mind's data, which may be those of a net's modules."""
    if mind.get("type") == "keylock":
        yield mind
    for part in mind.values():
        if isinstance(part, dict):
            yield from _designs(part)


def design(world: World, template: str) -> Mind:
    """A template's key-lock mind, to print in shorthand or to draw with `mermaid()`."""
    if not isinstance(world, World):
        raise AnimatError(f"design takes a world and a template's name, got {world!r:.60}")
    model = world._engine.model
    if model.specs[model.templates[text("template", template)]].mind_of(KeyLockMind) is None:
        raise AnimatError(f"{template} has no key-lock mind")
    return Mind(template, **next(_designs(model.source["templates"][template]["mind"])))
