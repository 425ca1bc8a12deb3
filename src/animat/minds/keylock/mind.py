"""The key-lock mind as the engine sees it. One serves all of a world's designs, since they trade."""

from collections.abc import Iterator
from functools import partial
from typing import cast

import numpy as np

from animat.behaviors.arrangement import Arrangement
from animat.behaviors.binding import Library
from animat.behaviors.mind import Reasons
from animat.core.columns import Array
from animat.core.errors import AnimatError, unknown
from animat.core.workers import Workers
from animat.minds.keylock.calls import CALLEES, Caller
from animat.minds.keylock.explanation import explain
from animat.minds.keylock.hints import hopeless_locks
from animat.minds.keylock.host import Host
from animat.minds.keylock.lexicon import OBJECT, Lexicon, op_of
from animat.minds.keylock.limbs import add_steps
from animat.minds.keylock.payloads import Payloads
from animat.minds.keylock.sensors import COST
from animat.minds.keylock.state import NONE, Effect, KeyLocks, Op
from animat.minds.keylock.tables import Tables
from animat.minds.keylock.thinking import advance
from animat.minds.keylock.trading import settle
from animat.model.definitions import Names
from animat.model.lookup import EntityLookup
from animat.space.terrain import Terrain


class KeyNames(Names):
    """Uncompiled functions reach their world's Python payloads through the names of its keys."""

    def __init__(self, payloads: Payloads) -> None:
        super().__init__("key", payloads.lexicon.keys)
        self.payloads = payloads


class KeyLock:
    def __init__(self, library: Library, lookup: EntityLookup) -> None:
        self._s, self._lookup = cast(KeyLocks, library.state), lookup
        self._lexicon = lexicon = Lexicon(library.model, library.known)
        self.tables, self.payloads = Tables(lexicon), Payloads(self._s, lexicon)
        self.tables.install(self._s)
        self.host = Host(self._s, lookup, self.tables, self.payloads)
        library.nouns |= {"key": KeyNames(self.payloads), "field": lexicon.fields, "word": lexicon.words}
        self._callers = {
            number: Caller(library.known[name], op is Op.TEST, library, lookup)
            for (op, name), number in self.tables.callees.items()
            if name
        }
        self._trades = any(plan.outbox[0] < plan.outbox[1] for plan in self.tables.plans.values())
        self._underfoot = [each for each in lexicon.executables if op_of(each) is Op.TILE]
        # Without these, a turn has one built-in action at most.
        self._combines = any(
            each.goal or op_of(each) is Op.CALL or (each.action and each.in_tandem)
            for each in lexicon.executables
        )
        self._legend: bytes | None = None

    @property
    def looks(self) -> bool:
        sees = any(op_of(each) is Op.SIGHT for each in self._lexicon.executables)
        return sees or any(caller.looks for caller in self._callers.values())

    def prepare(self) -> None:
        advance.prepare(self._s)
        if self._combines:
            add_steps.prepare(self._s)
        if self._trades:
            settle.prepare(self._s)
        for caller in self._callers.values():
            caller.prepare()

    def learn(self, workers: Workers) -> None:
        if self._trades:
            settle(self._s)
        self.payloads.sweep()

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        s, failures = self._s, []
        if self._underfoot and self._legend != s.tile_legend.tobytes():
            self._match_layers()
        s.keys_judged = s.tick
        workers.share(partial(advance, s, job, False), s.entities)
        while s.key_calls.size and (awaited := np.flatnonzero(s.key_calls.any(axis=0)).tolist()):
            s.key_calls[:] = False
            for callee in awaited:
                if callee in self._callers:
                    failures += self._callers[callee].think(job * CALLEES + callee, workers)
                else:
                    self.host.run_signals_and_spawns(callee)
            workers.share(partial(advance, s, job, True), s.entities)
        return failures

    def add_steps(self, phase: int) -> None:
        if self._combines:
            add_steps(self._s, phase)

    def overrule(self, rows: Array, *, handed_over: bool = False) -> None:
        s, slots = self._s, self._s.neuron[rows]
        s.arrays["key_cursors"]["step"][slots] = 0
        effects = s.key_effects[slots]
        effects[(effects == Effect.STEP.value) | (effects == Effect.LEGS.value)] = Effect.OVERRULED
        s.key_effects[slots] = effects
        if handed_over:  # no executable may take a player's outcome for its own
            s.arrays["wills"]["owner"][slots] = 0

    def _match_layers(self) -> None:
        """Tell tile sensors which layer fills each field. The game may add layers at any time."""
        s, lexicon, layers = self._s, self._lexicon, Terrain(self._s)._layers
        s.resize(field_words=max((len(layer.categories) for layer in layers.values()), default=1))
        s.field_layer[:], s.field_words[:] = NONE, NONE
        for number, (name, layer) in enumerate(layers.items()):
            if name in lexicon.fields and name != OBJECT:
                s.field_layer[lexicon.fields[name]] = number
                if layer.kind == "category":
                    words = [lexicon.words.get(word, 0) for word in layer.categories]
                    s.field_words[lexicon.fields[name], : len(words)] = words
        if "cost" in lexicon.fields:
            s.field_layer[lexicon.fields["cost"]] = COST
        self._legend = s.tile_legend.tobytes()

    def explain(self, row: int) -> Reasons:
        me = self.host.holder(row)
        return explain(me, self.tables.plans[me.kind], self.payloads)

    def arrangements(self) -> dict[int, Arrangement]:
        return {kind: plan.arrangement for kind, plan in self.tables.plans.items()}

    def after_restore(self, kind: int, rows: Array, before: Arrangement) -> None:
        """Executables run in an order that depends on what their functions read."""
        places, wills, slots = (
            self.tables.plans[kind].arrangement["key_nodes"],
            self._s.arrays["wills"],
            self._s.neuron[rows],
        )
        moved = np.zeros(max(stop for _, stop in [(0, 1), *before["key_nodes"].values()]), np.int64)
        for name, (node, _) in before["key_nodes"].items():
            moved[node] = places[name][0] if name in places else 0
        for field in ("chosen", "owner"):
            wills[field][slots] = moved[wills[field][slots]]

    def hints(self) -> Iterator[str]:
        yield from hopeless_locks(self._lexicon)
        layers = ["cost", "x", "y", *Terrain(self._s)._layers]
        for each in self._underfoot:
            for key in each.makes:
                for field in self._lexicon.fields_of[key]:
                    if field not in (*layers, *each.payload, OBJECT):
                        yield f"no tile fills a field of {key}: {unknown('tile layer', field, layers)}"
