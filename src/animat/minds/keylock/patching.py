"""Keys in a patch. Their payloads go by the names of fields, and their words by spelling."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.engine.patching.names import GONE, Match, Steps, counted, is_identity
from animat.engine.patching.patch import Pair, Patch, gathered
from animat.minds.keylock.lexicon import Lexicon
from animat.minds.keylock.spec import FOREVER
from animat.minds.keylock.state import Op
from animat.minds.keylock.trading import OfferCell

DIMENSIONS: dict[str, Steps] = dict.fromkeys(
    ("key_slots", "key_cells", "lock_scores", "key_effects", "key_nodes"), Match.BY_HOOK
)
KEY_COLUMNS = ("key_made", "key_life", "key_attraction")


class KeyCarrier:
    def __init__(self, patch: Patch, keylock: Any) -> None:
        self._patch, self._keylock = patch, keylock
        self._old, self._new = Lexicon(patch.old, {}), keylock.payloads.lexicon
        self._keys = patch.numbers("keys", self._old.keys.order, self._new.keys.order)
        self._words = patch.numbers("words", self._old.words.order, self._new.words.order)

    def carry(self) -> None:
        """The cells are moved by their layouts. This renames those, and then mends what is in the cells."""
        patch, old, new = self._patch, self._old, self._new
        same = is_identity(self._keys) and is_identity(self._words)
        same &= [[*each] for each in old.fields_of.values()] == [[*each] for each in new.fields_of.values()]
        for pair in patch.pairs:
            layout = patch.layouts.get(patch.old.templates.order[pair.old], {})
            if "key_life" in layout and pair.new in new.designs:
                slots, cells = layout["key_life"], layout["key_cells"]
                self._note_losses(pair, slots)
                renamed = {patch.renamed("keys", key): span for key, span in slots.items()}
                layout |= dict.fromkeys(KEY_COLUMNS, renamed)
                layout["key_cells"] = {self._renamed(name): span for name, span in cells.items()}
                if not same and "key_cells" in patch.columns:
                    saved = patch.columns["key_cells"][patch.members(pair, "neurons")]
                    self._mend(pair, saved, slots, cells)

    def _renamed(self, span: str) -> str:
        if (key := span.removeprefix("payloads of ")) != span:
            return f"payloads of {self._patch.renamed('keys', key)}"
        return span

    def _note_losses(self, pair: Pair, slots: dict[str, list[int]]) -> None:
        patch, now = self._patch, self._keylock.tables.plans[pair.new].slots
        rows = patch.members(pair, "neurons")
        rows = rows[patch.alive[patch.tables["neurons"].entities[rows]]]
        for key, (first, stop) in slots.items():
            start, end = now.get(patch.renamed("keys", key), (0, 0))
            if first + end - start < stop:
                lost = rows, slice(first + end - start, stop)
                life, age = (
                    patch.columns["key_life"][lost],
                    patch.scalars["tick"] + 1 - patch.columns["key_made"][lost],
                )
                if count := np.count_nonzero((life == FOREVER) | (age < life)):
                    template = patch.old.templates.order[pair.old]
                    patch.lose(
                        f"keys.{key}",
                        f"{template} has no place for {counted(count, 'key')} that its members hold",
                    )

    def _payloads(self, key: str, cells: Array) -> Array:
        """From a row of cells for each payload."""
        old, fields = [*self._old.fields_of[key]], self._new.fields_of[self._patch.renamed("keys", key)]
        payloads = gathered(
            cells, 1, np.array([old.index(each) if each in old else GONE for each in fields], np.intp)
        )
        for at, field in enumerate(fields):
            if self._old.choices.get(field) or self._new.choices.get(field):
                is_word = bool(self._old.choices.get(field) and self._new.choices.get(field))
                payloads[:, at] = (
                    self._words.take(payloads[:, at].astype(np.intp), mode="clip").clip(0) * is_word
                )
        return payloads

    def _mend(
        self, pair: Pair, saved: Array, slots: dict[str, list[int]], spans: dict[str, list[int]]
    ) -> None:
        patch, plan = self._patch, self._keylock.tables.plans[pair.new]
        writes = list(self._offers(plan, saved[:, slice(*spans["trades"])]))
        for key, (first, stop) in slots.items():
            if (name := patch.renamed("keys", key)) in plan.slots:
                cells = saved[:, slice(*spans[f"payloads of {key}"])]
                (start, end), width = plan.cells[f"payloads of {name}"], len(self._new.fields_of[name])
                payloads = self._payloads(
                    key, cells.reshape(len(saved) * (stop - first), len(self._old.fields_of[key]))
                )
                writes.append((start, end, payloads.reshape(len(saved), (stop - first) * width)))

        def write() -> None:
            s: Any = patch.after
            rows = s.neuron[patch.rows(patch.members(pair))]
            for start, end, cells in writes:
                s.key_cells[rows, start:end] = 0
                s.key_cells[rows, start : min(end, start + cells.shape[1])] = cells[:, : end - start]

        patch.afterward(write)

    def _offers(self, plan: Any, saved: Array) -> Iterator[tuple[int, int, Array]]:
        """The trades that are yet to be settled, but for those of keys that are gone."""
        head = OfferCell.PAYLOAD.value
        old = (
            saved.reshape(len(saved), -1, head + max(map(len, self._old.fields_of.values()), default=0))
            if saved.size
            else np.zeros((len(saved), 0, head))
        )
        new = np.zeros((*old.shape[:2], head + self._keylock.tables.width))
        for number, key in enumerate(self._old.keys):
            offers = (old[..., OfferCell.OP] != 0) & (old[..., OfferCell.KEY] == number)
            offers &= old[..., OfferCell.COPY] < plan.rings.get(self._keys[number], {"holds": 0})["holds"]
            if offers.any():
                cells, payloads = old[offers][:, :head], self._payloads(key, old[offers][:, head:])
                for cell in (OfferCell.KEY, OfferCell.GETS):
                    cells[:, cell] = self._keys[cells[:, cell].astype(np.intp)]
                is_gone = cells[:, OfferCell.GETS] == GONE
                cells[is_gone, OfferCell.GETS] = 0
                cells[is_gone & (cells[:, OfferCell.OP] == Op.SWAP.value)] = 0
                new[offers, : head + payloads.shape[1]] = np.hstack([cells, payloads])
        yield plan.outbox[0], plan.outbox[1], new.reshape(len(saved), -1)
