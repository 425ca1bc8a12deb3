"""`collections.deque`, as a search uses it."""

from typing import Any

from animat.core.structs import struct


@struct
class Deque:
    _items: Any  # a list, with unused room at its start
    _first: Any  # a list of one number, the index of the first item

    def __len__(self) -> int:
        return len(self._items) - self._first[0]

    def __contains__(self, item: Any) -> bool:
        for at in range(self._first[0], len(self._items)):
            if self._items[at] == item:
                return True
        return False

    def append(self, item: Any | None) -> None:
        self._items.append(item)

    push = append  # which the inliner leaves as it is

    def extend(self, items: Any) -> None:
        for item in items:
            self._items.append(item)

    def appendleft(self, item: Any | None) -> None:
        if self._first[0] == 0:
            self._first[0] = len(self._items) + 1
            self._items.extend([item] * self._first[0])
            for at in range(self._first[0] - 1):
                self._items[self._first[0] + at] = self._items[at]
        self._first[0] -= 1
        self._items[self._first[0]] = item

    def pop(self) -> Any:
        if len(self) == 0:
            raise IndexError("pop from an empty deque")
        return self._items.pop()

    def popleft(self) -> Any:
        if len(self) == 0:
            raise IndexError("pop from an empty deque")
        item = self._items[self._first[0]]
        self._first[0] += 1
        if self._first[0] > 3 * len(self):
            del self._items[: self._first[0]]
            self._first[0] = 0
        return item
