"""The names of channels, and the settings that each keeps from its first stimulus."""

from typing import Any

from animat.core.errors import AnimatError
from animat.model.stimulus import FLOOR, Stimulus, check_channel
from animat.senses.fields import Fields, reserve_weights
from animat.senses.sounds import SoundColumns

DIFFUSIVITY = {"scent": 0.1, "pheromone": 0.0}
SOUND_DECAY = SOUND_SPEED = 1.0
MOST_CHANNELS = {"sound": 1_000_000, "field": 4096}

Name = tuple[str, str]


class Air(Fields, SoundColumns):
    """All the columns of a `SenseScape`."""


class Channels:
    """Sounds are numbered from 0. So are fields, which are scents and pheromones together."""

    def __init__(self, state: Air) -> None:
        self._state = state
        self._numbers: dict[Name, int] = {}
        self.sounds: list[Name] = []
        self.fields: list[Name] = []

    def find(self, type: str, id: str) -> int | None:
        """A channel's number, which compiled code knows it by."""
        check_channel(type, id)
        return self._numbers.get((type, id))

    def declare(self, stimulus: Stimulus) -> int:
        """The number of a stimulus's channel, which is made if it is new."""
        number = self._numbers.get((stimulus.type, stimulus.id))
        if number is None:
            return self._add(stimulus)
        settings = self.settings(stimulus.type, number)
        for name, kept in settings.items():
            if (given := getattr(stimulus, name)) is not None and given != (kept or 0):
                has = f"no {name}" if kept is None else f"{name} {kept:g}"
                raise AnimatError(
                    f"{stimulus.type} {stimulus.id!r} already has {has}, which conflicts with {name} "
                    f"{float(given):g}; a channel has one, so use another id"
                )
        return number

    def decay_of_sound(self, stimulus: Stimulus) -> float:
        """The decay that a sound has, or would have once declared."""
        number = self._numbers.get((stimulus.type, stimulus.id))
        return _or(stimulus.decay, SOUND_DECAY if number is None else float(self._state.sound_decay[number]))

    def settings(self, type: str, number: int) -> dict[str, Any]:
        """How a channel fades and spreads, as `Stimulus` takes it."""
        if type == "sound":
            return {"decay": float(self._state.sound_decay[number])}
        channel = self._state.field_channel[number]
        return {
            "decay": None if channel.half_life else float(channel.decay),
            "half_life": float(channel.half_life) or None,
            "diffusivity": float(channel.diffusivity),
            "floor": float(channel.floor),
        }

    def export(self) -> list[list[str]]:
        """The names as plain JSON data. All else about a channel is in the columns."""
        return [list(name) for name in (*self.sounds, *self.fields)]

    def restore(self, exported: Any) -> None:
        """Take back the names of the channels that the columns hold."""
        if not isinstance(exported, list) or any(not isinstance(n, list) or len(n) != 2 for n in exported):
            raise AnimatError("the saved channels are damaged: each must be a type and an id")
        for type, id in exported:
            check_channel(type, id)
        sounds = [(type, id) for type, id in exported if type == "sound"]
        fields = [(type, id) for type, id in exported if type != "sound"]
        numbers = {name: number for names in (sounds, fields) for number, name in enumerate(names)}
        s = self._state
        if (
            len(numbers) < len(exported)
            or len(sounds) > len(s.sound_decay)
            or len(fields) != len(s.field_steps)
        ):
            raise AnimatError("the saved channels are damaged: their names don't match their settings")
        for number, (type, id) in enumerate(fields):
            Stimulus(type, id, 0, **self.settings(type, number))
        self._numbers, self.sounds, self.fields = numbers, sounds, fields

    def _add(self, stimulus: Stimulus) -> int:
        s, kind = self._state, "sound" if stimulus.type == "sound" else "field"
        names = self.sounds if kind == "sound" else self.fields
        number = len(names)
        if number >= MOST_CHANNELS[kind]:
            what = "sound" if kind == "sound" else "scent and pheromone"
            raise AnimatError(f"there can be at most {number:,} {what} ids; {stimulus.id!r} is one more")
        if kind == "sound":
            s.grow(sound_channels=number + 1)
            s.sound_decay[number] = _or(stimulus.decay, SOUND_DECAY)
        else:
            s.resize(field_channels=number + 1)
            channel = s.field_channel[number]
            channel.drifts, channel.floor = stimulus.type == "scent", _or(stimulus.floor, FLOOR)
            channel.decay, channel.half_life = _or(stimulus.decay, 0), _or(stimulus.half_life, 0)
            channel.diffusivity = _or(stimulus.diffusivity, DIFFUSIVITY[stimulus.type])
            reserve_weights(s)
        names.append((stimulus.type, stimulus.id))
        self._numbers[names[-1]] = number
        return number


def _or(given: float | None, default: float) -> float:
    return default if given is None else float(given)
