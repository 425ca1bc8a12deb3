"""`SenseScape`: sound, scent and pheromone on a grid of tiles, alone or as `world.senses`."""

from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from animat.core.columns import Array, ensure_memory
from animat.core.errors import AnimatError
from animat.core.readonly import read_only
from animat.core.vec import Vec
from animat.core.workers import Workers
from animat.model.stimulus import LONGEST_SIDE, NO_MAKER, TOO_VAST, Stimulus, intensities, numbers
from animat.senses import chunks, distances, fields, fronts, hearing, spreading
from animat.senses.channels import SOUND_SPEED, Air, Channels
from animat.senses.sounds import check_loudness
from animat.space.terrain import Terrain

MOST_THREADS = 1024


@read_only("call apply_stimulus, make_sound or set_tile")
class SenseScape:
    """A grid that carries stimuli. A place is a tile's x and y, or any point on that tile."""

    terrain: Terrain

    def __init__(self, width: int, height: int, wrap: bool = False, *, threads: int = 1) -> None:
        for name, value, most in (
            ("width", width, LONGEST_SIDE),
            ("height", height, LONGEST_SIDE),
            ("threads", threads, MOST_THREADS),
        ):
            if not (isinstance(value, Integral) and 1 <= int(value) <= most):
                raise AnimatError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}")
        if not isinstance(wrap, bool | np.bool_):
            raise AnimatError(f"wrap must be True or False, not {wrap!r}")
        state = Air()
        state.width, state.height, state.wraps = float(width), float(height), int(wrap)
        state.tiles_across, state.tiles_down = int(width), int(height)
        self._attach(state, Workers(int(threads)))

    @classmethod
    def _over(cls, state: Air, workers: Workers) -> Self:
        """A scape on columns that a world owns."""
        scape = cls.__new__(cls)
        scape._attach(state, workers)
        return scape

    def _attach(self, state: Air, workers: Workers) -> None:
        self._state, self._workers = state, workers
        self.terrain, self._channels = Terrain(state), Channels(state)

    def _restore(self, channels: Any) -> None:
        """Carry on from saved columns, given what `channels.export()` returned when they were saved."""
        self._channels.restore(channels)
        chunks.reindex(self._state)
        fronts.reindex(self._state)
        self._state.air_summarized = 0

    @property
    def width(self) -> int:
        """In tiles."""
        return self._state.tiles_across

    @property
    def height(self) -> int:
        """In tiles."""
        return self._state.tiles_down

    def __repr__(self) -> str:
        return f"SenseScape({self.width}, {self.height}, wrap={bool(self._state.wraps)})"

    def set_tile(self, x: float, y: float, **values: Any) -> None:
        """Set a tile's `solid`, `resonance`, `draft` or `draft_direction`. `terrain.set` takes arrays."""
        self.terrain.set_tile(x, y, **values)

    def make_sound(
        self,
        x: float,
        y: float,
        id: str,
        intensity: float,
        decay: float | None = None,
        speed: float = SOUND_SPEED,
        maker: int | None = None,
    ) -> None:
        """Start a sound. It goes `speed` tiles an update, and loses `decay` a tile and then an update."""
        self.apply_stimulus(x, y, Stimulus("sound", id, intensity, decay, speed=speed, maker=maker))

    def apply_stimulus(self, x: float, y: float, stimulus: Stimulus) -> None:
        """Add scent or pheromone to a tile, or start a sound there. A wall swallows it."""
        self.apply_stimuli([self._place(x, y)], stimulus)

    def apply_stimuli(
        self,
        places: ArrayLike,
        stimulus: Stimulus,
        *,
        intensity: ArrayLike | None = None,
        maker: ArrayLike | None = None,
    ) -> None:
        """Apply a stimulus at many (x, y), in any order. `intensity` and `maker` may give one for each."""
        if not isinstance(stimulus, Stimulus):
            raise AnimatError(f"expected a Stimulus, not {stimulus!r}")
        if max(self.width, self.height) > LONGEST_SIDE:
            raise AnimatError(TOO_VAST)
        points = self._places(places)
        each = (len(points),)
        amounts = intensities(float(stimulus.intensity) if intensity is None else intensity, each)
        maker = stimulus.maker if maker is None else maker
        makers = numbers("maker", NO_MAKER if maker is None else maker, each, "iu")
        if stimulus.type == "sound":
            check_loudness(
                stimulus.id, float(amounts.max(initial=0)), self._channels.decay_of_sound(stimulus)
            )
        channels = np.full(each, self._channels.declare(stimulus))
        if stimulus.type == "sound":
            speeds = np.full(each, float(stimulus.speed or SOUND_SPEED))
            fronts.emit(self._state, channels, points, amounts.astype(np.float64), speeds, makers)
        else:
            chunks.deposit(self._state, channels, points, amounts)

    def update(self) -> None:
        """One tick: sounds move out, scent spreads and drifts, and everything fades."""
        spreading.update(self._state, self._workers)
        fronts.update(self._state, self._workers)

    def stimuli_at(self, x: float, y: float) -> list[Stimulus]:
        """All that is on a tile, by type and id. Of the sounds with one id, the loudest counts."""
        at = Vec(*self._place(x, y))
        found = self._sounds_at(at)
        for number, (type, id) in enumerate(self._channels.fields):
            if level := fields.level(self._state, number, at):
                found.append(Stimulus(type, id, level, **self._channels.settings(type, number)))
        return sorted(found, key=lambda stimulus: (stimulus.type, stimulus.id))

    def gradient(self, x: float, y: float, type: str, id: str) -> Vec:
        """The way that a scent or pheromone rises at a tile, as long as its rise in one tile."""
        at, number = Vec(*self._place(x, y)), self._channels.find(type, id)
        if type == "sound":
            raise AnimatError("a sound has no gradient; stimuli_at gives its direction")
        return Vec() if number is None else fields.gradient(self._state, number, at)

    def grid(self, type: str, id: str) -> Array:
        """One channel's intensity on every tile, as a new float32 array, [y, x]."""
        number = self._channels.find(type, id)
        ensure_memory(4 * self.width * self.height)
        if number is None:
            return np.zeros((self.height, self.width), np.float32)
        if type == "sound":
            return hearing.levels(self._state, self._workers, number)
        return chunks.levels(self._state, number)

    def _sounds_at(self, at: Vec) -> list[Stimulus]:
        s = self._state
        if not s.sound_count:
            return []
        hearing.prepare(s, self._workers, partial(distances.mark, s, at))
        directions = np.empty((s.sizes["heard_capacity"], 2))
        found = []
        for i in range(hearing.sample(s, at.x, at.y, directions)):
            heard = s.heard[0, i]
            sound = s.sound[heard.sound]
            found.append(
                Stimulus(
                    *self._channels.sounds[sound.channel],
                    float(heard.loudness),
                    float(s.sound_decay[sound.channel]),
                    speed=float(sound.speed),
                    origin=hearing.origin(s, heard.sound),
                    direction=Vec(*directions[i].tolist()),
                    maker=None if sound.maker == NO_MAKER else int(sound.maker),
                )
            )
        return found

    def _place(self, x: Any, y: Any) -> tuple[float, float]:
        if not (isinstance(x, Real) and isinstance(y, Real)):
            raise AnimatError(f"a tile's x and y must be numbers, not ({x!r}, {y!r})")
        if x < 0 or y < 0 or not (x < self._state.width and y < self._state.height):
            raise AnimatError(
                f"({x}, {y}) is outside the world, which is {self.width} by {self.height} tiles"
            )
        return float(x), float(y)

    def _places(self, given: ArrayLike) -> Array:
        """Validated (x, y) rows. A world's positions have a z too, which is ignored."""
        points = numbers("places", given, (None, None))
        if not len(points):
            return np.empty((0, 2))
        if points.shape[1] not in (2, 3):
            raise AnimatError(f"places must be rows of x and y, not an array of shape {points.shape}")
        points = points[:, :2].astype(np.float64)
        inside = (points >= 0) & (points < (self._state.width, self._state.height))
        if not inside.all():
            self._place(*points[inside.all(1).argmin()])
        return points
