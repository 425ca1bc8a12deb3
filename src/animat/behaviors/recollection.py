"""What a behavior can read of its creature's beliefs and memories."""

from collections.abc import Iterator

from animat.behaviors.names import meaning
from animat.behaviors.other import Other
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.knowledge.beliefs import believed
from animat.knowledge.memories import Episode, Meaning, MemoryRecord, unpack

EPISODES = tuple(episode.word for episode in Episode)
ROLES = tuple(role.word for role in Meaning)


@struct
class Recollection:
    """One memory."""

    _of: Other
    _at: int

    @property
    def _memory(self) -> MemoryRecord:
        return self._of._s.memories[self._of._s.knower[self._of._row], self._at]

    @property
    def tick(self) -> int:
        """When it happened; for a sighting, when the thing was last seen."""
        return int(self._memory.tick)

    @property
    def id(self) -> int:
        """Whom it is about."""
        return int(self._memory.who)

    @property
    def place(self) -> Vec:
        """Where the thing was."""
        return unpack(self._memory.place)

    @property
    def velocity(self) -> Vec:
        """How the thing was moving."""
        return unpack(self._memory.velocity)

    @property
    def kind(self) -> str:
        """Such as "saw", "saw empty", "missing" or "fled"."""
        return EPISODES[self._memory.episode]

    @property
    def role(self) -> str:
        """What the thing meant: "resource", "threat", "curiosity" or "refuge"."""
        return ROLES[self._memory.role]

    @property
    def significance(self) -> float:
        """How much it matters, from 0 to 1."""
        return float(self._memory.significance)

    @property
    def valence(self) -> float:
        """How good it was, from -1 to 1."""
        return float(self._memory.valence)

    def is_a(self, template: str) -> bool:
        """Whether it is about something of this template."""
        return bool(self._of._s.is_a[self._memory.kind, meaning(self._of._symbols, "template", template)])


@struct
class Recollections:
    """Memories to loop over, count with `len` or pick from by index."""

    _of: Other

    def __len__(self) -> int:
        s, row = self._of._s, self._of._row
        return int(s.memory_count[s.knower[row]]) if s.knows[s.kind[row]] else 0

    def __getitem__(self, at: int) -> Recollection:
        if not -len(self) <= at < len(self):
            raise IndexError("no memory at that index")
        return Recollection(self._of, at + len(self) if at < 0 else at)

    def __iter__(self) -> Iterator[Recollection]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        return len(self) > 0


@struct
class Knowing(Other):
    """The part of `Agent` that has to do with knowledge, which a mind has if it declares beliefs."""

    @property
    def memories(self) -> Recollections:
        """What it remembers, in no set order."""
        return Recollections(self)

    def believes(self, other: Other, quality: str) -> float:
        """How strongly it believes that another entity has a quality, from 0 to 1."""
        s, that = self._s, meaning(self._symbols, "quality", quality)
        if not s.knows[s.kind[self._row]]:
            return 0.0
        return believed(s, s.knower[self._row], other.id, s.kind[other._row], that, 0.0)
