"""Which old name is which new one, and what would be lost for want of a match."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from enum import Enum, auto
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError, unknown

GONE = -1
IS_GONE = "it is gone, and "


class Match(Enum):
    """How to match the steps of a dimension that have no names."""

    BY_POSITION = auto()  # the scenario sets its size, and what no longer fits is only working state
    AS_SAVED = auto()  # the running world sets its size
    BY_HOOK = auto()  # the plugin's `patch` does it, or its mind's `arrangements`


# A name, or a name from another section with any further labels, as in ("needs", "thirst").
Label = str | tuple[Any, ...]
# The labels of a dimension's steps, which may differ by the name of the row's template.
Steps = Sequence[Label] | Mapping[str, Sequence[Label]] | Match


class PatchRefused(AnimatError):
    """A patch would lose saved data. `losses` says what, by the paths that `rename` and `drop` take."""

    def __init__(self, message: str, losses: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.losses = dict(losses or {})


def is_identity(numbers: Array) -> bool:
    return bool((numbers == np.arange(len(numbers))).all())


def counted(count: Any, one: str, many: str = "") -> str:
    return f"{int(count):,} {one if count == 1 else many or one + 's'}"


class NameChanges:
    """A path is a section and a name in it, such as "templates.Wolf"."""

    def __init__(self, rename: Mapping[str, str], drop: Collection[str]) -> None:
        self._rename, self._drop = rename, drop
        self._sections: dict[str, Collection[str]] = {}
        self._losses: dict[str, dict[str, None]] = {}
        self._mentions = Counter[str]()
        self._faults: dict[str, None] = {}

    def renamed(self, section: str, name: str) -> str:
        return self._rename.get(f"{section}.{name}", name).removeprefix(f"{section}.")

    def renames(self, section: str) -> bool:
        return any(path.startswith(f"{section}.") for path in self._rename)

    def match(self, section: str, old: Collection[str], new: Collection[str]) -> dict[str, str]:
        """The new name of each old one that has one. Only templates and choices can be merged."""
        self._sections[section], found = {*old, *self._sections.get(section, ())}, dict[str, str]()
        may_merge, taken = section == "templates" or "." in section, set[str]()
        for name in old:
            if (target := self.renamed(section, name)) not in new:
                if target != name:
                    self.refuse(f"rename {section}.{name}: {unknown('name', target, new)}")
            elif target in taken and not may_merge:
                self.refuse(f"rename: two of the saved {section} would become {target!r}")
            else:
                found[name] = target
                taken.add(target)
        return found

    def numbers(self, section: str, old: Sequence[Label], new: Sequence[Label]) -> Array:
        """For each old label, its place among the new, or GONE."""
        names = self.match(section, *({each: 0 for each in side if type(each) is str} for side in (old, new)))
        places: dict[Label | None, int] = {label: at for at, label in reversed([*enumerate(new)])}

        def place(at: int, label: Label) -> int:
            now = names.get(label) if isinstance(label, str) else self._relabeled(label)
            return at if at < len(new) and new[at] == now else places.get(now, GONE)

        return np.array([place(*each) for each in enumerate(old)], np.intp)

    def _relabeled(self, label: Any) -> Label:
        section, name, *parts = label
        parts = [each if isinstance(each, str) else self._relabeled(each) for each in parts]
        return section, self.renamed(section, name), *parts

    def translated(self, data: Any, sections: Iterable[str]) -> Any:
        """Plain data in which each word that one of these sections renames is replaced."""
        words = {
            name: self.renamed(section, name)
            for section in sections
            for path in self._rename
            if (name := path.removeprefix(f"{section}.")) != path
        }

        def visit(node: Any) -> Any:
            if isinstance(node, dict):
                return {visit(key): visit(part) for key, part in node.items()}
            if isinstance(node, list):
                return [*map(visit, node)]
            return words.get(node, node) if isinstance(node, str) else node

        return visit(data) if words else data

    def lose(self, path: str, what: str) -> None:
        """Note that saved data can't be kept. Unless the call drops this path, the patch is refused."""
        if path not in self._drop:
            self._losses.setdefault(path, {})[what] = None

    def lose_mentions(self, path: str, count: int) -> None:
        """The same, for saved values that name what is gone. Those of all columns are added up."""
        if path not in self._drop:
            self._mentions[path] += count

    def _loss(self, path: str) -> str:
        whats = [*self._losses.get(path, ())]
        if count := self._mentions[path]:
            values = counted(count, "memory, belief or other value", "memories, beliefs or such")
            whats.append(f"{IS_GONE}is named in {values}")
        if gone := [each.removeprefix(IS_GONE) for each in whats if each.startswith(IS_GONE)]:
            whats = [IS_GONE + ", and ".join(gone), *(each for each in whats if not each.startswith(IS_GONE))]
        return "; ".join(whats)

    def refuse(self, cause: str) -> None:
        """Note a change that can't be made, whatever is dropped."""
        self._faults[cause] = None

    def check(self, name: str) -> None:
        """A path that the save lacks is no fault, since one call serves a game's saves of all versions."""
        for path in self._rename:
            section, _, old = path.rpartition(".")
            if not any(path.startswith(f"{each}.") for each in self._sections):
                known = [each for each in self._sections if "." not in each]
                self.refuse(f"rename {path}: {unknown('section', path.partition('.')[0], known)}")
            elif not {old, self._rename[path]} & {*(saved := self._sections.get(section, ()))}:
                if get_close_matches(old, saved, cutoff=0.8):
                    self.refuse(f"rename {path}: {unknown('name', old, saved)}")
        losses = {path: self._loss(path) for path in sorted({*self._losses, *self._mentions})}
        lines = [*self._faults, *(f"{path}: {what}" for path, what in losses.items())]
        if not lines:
            return
        heading = "the patch can't be applied" if self._faults else "the patch would lose saved data"
        text = "\n  ".join([f"{name}: {heading}:", *lines])
        if losses:
            text += (
                '\nIf a name has changed, pass rename={"SECTION.OLD": "NEW"}, or --rename SECTION.OLD=NEW.'
                f"\nTo give up the rest, pass drop={[*losses]}, or --drop for each."
            )
        raise PatchRefused(text, losses)
