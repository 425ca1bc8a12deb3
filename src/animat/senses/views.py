"""What a creature hears and smells, as users read it."""

from dataclasses import dataclass

from animat.core.entities import NOBODY
from animat.core.vec import Vec, read
from animat.model.lookup import EntityLookup
from animat.senses.organs import Organs, bearing, last_heard, sensed, smell, source_of


@dataclass(frozen=True)
class Sensation:
    """`sense` is "hearing" or "smell". `direction` is toward the source. The rest is for sounds."""

    sense: str
    stimulus: str
    intensity: float
    direction: Vec
    origin: Vec | None = None
    maker: str | None = None

    def __str__(self) -> str:
        if self.sense == "smell":
            return f"smells {self.stimulus} ({self.intensity:.3g})"
        by = f" by {self.maker}" if self.maker else ""
        return f"hears {self.stimulus} ({self.intensity:.3g}), made{by} at {self.origin}"


def sensations_of(s: Organs, lookup: EntityLookup, row: int) -> list[Sensation]:
    found = []
    for name, n in lookup.model.stimuli.items():
        if not (s.alive[row] and sensed(s, row) >> n & 1):
            continue
        if s.carrier[n].is_sound:
            heard = last_heard(s, row, n)
            maker = None if heard.maker == NOBODY else lookup.label(int(heard.maker))
            origin = source_of(s, row, n)
            found.append(Sensation("hearing", name, float(heard.loudness), bearing(s, row, n), origin, maker))
        elif level := smell(s, row, n, read(s.position, row)):
            found.append(Sensation("smell", name, level, bearing(s, row, n)))
    return found
