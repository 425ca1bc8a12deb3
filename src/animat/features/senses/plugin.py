"""The last stage of a tick: creatures emit, the air carries, and they hear and smell the result."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from animat.body.actions import Status, Verb
from animat.body.death import Cause
from animat.core.columns import Array
from animat.core.entities import NO_ROW
from animat.core.errors import AnimatError
from animat.core.jit import Floats, Ints, Kernel, inlined, kernel
from animat.core.vec import read
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.patching.patch import Patch
from animat.engine.state import State
from animat.features.senses import patching
from animat.features.senses.commands import Emit, Stimulate
from animat.knowledge.sensing import sense
from animat.model.commands import parse_command
from animat.model.emissions import Occasion
from animat.model.problems import Path, blaming
from animat.model.traits import OfStimulus
from animat.model.values import Distribution
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System
from animat.senses import chunks, distances, fronts, hearing, spreading
from animat.senses.organs import stimulus_trait
from animat.senses.scape import SenseScape
from animat.senses.sounds import check_loudness, too_loud, why_too_loud
from animat.space.bounds import confine
from animat.space.places import holder_of

ONGOING = Occasion.ALWAYS | Occasion.MOVING


@inlined
def _occasions(s: State, row: int, wanted: int) -> int:
    """What has happened to an entity on this tick, of those occasions that it emits on."""
    organs = s.organs[s.senser[row]]
    now = organs.occasions | (Occasion.ALWAYS if s.alive[row] else Occasion.DYING)
    if wanted & Occasion.MOVING and not (s.guards[s.kind[row]] and holder_of(s, row) != NO_ROW):
        elsewhere = organs.x != s.position[row, 0] or organs.y != s.position[row, 1]
        # A newcomer's place is first noted at the end of this tick.
        now |= Occasion.MOVING * (elsewhere if organs.placed else s.momentum[row] != 0)
    for limb in range(s.results.shape[1] if wanted & Occasion.EATING else 0):
        if s.unreported[row] >> limb & 1 and s.results[row, limb].verb == Verb.EAT:
            now |= Occasion.EATING * (s.results[row, limb].status == Status.DONE)
    return now & (wanted | Occasion.INTENDED)


@kernel
def list_emissions(s: State, rows: Ints, stimuli: Ints, amounts: Floats) -> int:
    """List all that is given off on this tick, as far as there is room, and return the room needed."""
    count = 0
    for row in range(s.entities):
        kind = s.kind[row]
        if not s.has_organs[kind]:
            continue
        if not (s.alive[row] or (s.died[row] == s.tick and s.cause[row] != Cause.REMOVED)):
            continue
        now = _occasions(s, row, s.emits_on_any[kind])
        for n in range(s.carrier.shape[0] if now else 0):
            due = now & s.emits_on[kind, n]
            if due & ONGOING and (s.tick + s.id[row]) % s.emits_every[kind, n]:
                due &= ~ONGOING
            amount = stimulus_trait(s, row, n, OfStimulus.INTENSITY) if due else 0.0
            if now & Occasion.INTENDED:
                intended = s.intent_emission[s.senser[row], n]
                amount = max(amount, intended) if s.carrier[n].is_sound else amount + intended
            if amount > 0:
                if count < len(rows):
                    rows[count], stimuli[count], amounts[count] = row, n, amount
                count += 1
    return count


@kernel
def mark_listeners(s: State) -> None:
    for row in range(s.entities):
        if s.hears[s.kind[row]] and s.alive[row]:
            distances.mark(s, read(s.position, row))


class SensesPlugin(Plugin):
    name = "senses"
    always = True
    command_specs = {"emit": Emit, "stimulate": Stimulate}

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        state, workers = engine.state, engine.workers
        self._state, self._model, self._workers = state, engine.model, workers
        self.scape = SenseScape._over(state, workers)
        self._inhabited, self._heard = bool(state.has_organs.any()), bool(state.hears.any())
        self._capacity = 0

    def start(self) -> None:
        for name, channel in self._model.scenario.stimuli.items():
            self.scape._channels.declare(channel.stimulus(name, 0))
        for path, name, intensity in self._stated_intensities():
            if (carrier := self._state.carrier[self._model.stimuli[name]]).is_sound:
                with blaming(path):
                    check_loudness(name, intensity, self._state.sound_decay[carrier.channel])

    def _stated_intensities(self) -> Iterator[tuple[Path, str, float]]:
        scenario = self._model.scenario
        for template, spec in scenario.templates.items():
            for name, emission in spec.emits.items():
                given = emission.intensity
                most = given.second if given.distribution == Distribution.UNIFORM else given.first
                yield ("templates", template, "emits", name), name, most
        for at, entry in enumerate(scenario.timeline):
            if isinstance(command := parse_command(entry.model_extra or {}), Emit):
                yield ("timeline", at, "intensity"), command.emit, command.intensity

    def save(self, strict: bool = True) -> dict[str, Any]:
        """The channels, and what is to be emitted when the tick ends: by players, or in turns so far."""
        s, saved = self._state, {"channels": self.scape._channels.export()}
        if not s.intent_emission.any():
            return saved
        rows = s.by_id[: s.entities]
        rows = rows[s.has_organs[s.kind[rows]]]
        rows = rows[s.intent_emission[s.senser[rows]].any(axis=1)]
        emissions = [[int(s.id[row]), s.intent_emission[s.senser[row]].tolist()] for row in rows]
        return saved | ({"emissions": emissions} if emissions else {})

    def restore(self, stored: dict[str, Any]) -> None:
        s = self._state
        for who, amounts in stored.get("emissions", ()):
            row = self.engine.lookup.row(who)
            if not (s.has_organs[s.kind[row]] and all(0 <= each < np.inf for each in amounts)):
                raise ValueError("it has an impossible emission")
            s.intent_emission[s.senser[row]] = amounts
        self.scape._restore(stored["channels"])
        lowest = -len(self._model.stimuli)  # stimuli have negative ids
        for name, column in s.arrays.items():
            if "who" in (column.dtype.names or ()) and column["who"].min(initial=0) < lowest:
                raise AnimatError(f"the snapshot is damaged: {name} names a stimulus that its scenario lacks")
        for n, (name, spec) in enumerate(self._model.scenario.stimuli.items()):
            if self.scape._channels.find(spec.type, name) != self._state.carrier[n].channel:
                raise AnimatError(
                    f"the saved channels are damaged: {name!r} is not where its scenario has it"
                )

    @classmethod
    def dimensions(cls, model: Any, behaviors: Any) -> dict[str, Any]:
        return patching.dimensions(model)

    @classmethod
    def patch(cls, patch: Patch, saved: dict[str, Any]) -> dict[str, Any]:
        return patching.carry(patch, cls.of(patch.engine).scape._channels, saved)

    def prepare(self) -> None:
        types = {channel.type for channel in self._model.scenario.stimuli.values()}
        stages: list[Kernel[..., Any]] = [list_emissions, sense] if self._inhabited else []
        stages += [*fronts.KERNELS, mark_listeners] if "sound" in types else []
        stages += spreading.KERNELS if types - {"sound"} else []
        for stage in stages:
            stage.prepare(self._state)

    def commands(self) -> Handlers:
        return {Emit: self._emit_at, Stimulate: self._stimulate}

    def _emit_at(self, command: Emit) -> None:
        if problem := self._model.scenario.world.outside(command.at):
            raise AnimatError(problem)
        name = self._model.stimuli.order[self._model.stimuli[command.emit]]
        stimulus = self._model.scenario.stimuli[name].stimulus(name, command.intensity)
        self.scape.apply_stimuli([confine(self._state, command.at)[:]], stimulus)

    def _stimulate(self, command: Stimulate) -> None:
        self.scape.apply_stimuli(
            command.places, command.stimulus, intensity=command.intensity, maker=command.maker
        )

    def systems(self) -> Iterator[System]:
        def is_still() -> bool:
            return not (self._inhabited or len(self._state.chunk_key) or self._state.sound_count)

        yield System("sound and scent", Stage.ENVIRONMENT, self._update, idle=is_still)

    def _update(self) -> list[AnimatError]:
        """Returns what was refused, which doesn't stop the rest."""
        s, failures = self._state, list[AnimatError]()
        if self._inhabited:
            self._emit(failures)
        try:
            self.scape.update()
        except AnimatError as error:
            failures.append(error)
        if self._heard:
            listeners = max(int(s.living[s.hears != 0].sum()), 1)
            hearing.prepare(s, self._workers, partial(mark_listeners, s), listeners)
        if self._inhabited:
            self._workers.share(partial(sense, s), s.entities)
        return failures

    def _emit(self, failures: list[AnimatError]) -> None:
        s = self._state
        rows, stimuli, amounts = self._emissions()
        carriers = s.arrays["carrier"]
        is_sound = carriers["is_sound"][stimuli]
        if (calls := np.flatnonzero(is_sound)).size:
            decays = s.sound_decay[carriers["channel"][stimuli[calls]]]
            if (refused := np.flatnonzero(too_loud(amounts[calls], decays))).size:
                at = refused[s.id[rows[calls[refused]]].argmin()]
                call = calls[at]
                cause = why_too_loud(self._model.stimuli.order[stimuli[call]], amounts[call], decays[at])
                failures.append(AnimatError(f"entity {s.id[rows[call]]} on tick {s.tick}: {cause}"))
                calls = np.delete(calls, refused)
            who, what = rows[calls], stimuli[calls]
            points, speeds = s.position.take(who, axis=0), carriers["speed"][what]
            fronts.emit(s, carriers["channel"][what], points, amounts[calls], speeds, s.id[who])
        if (laid := np.flatnonzero(~is_sound)).size:
            points = s.position.take(rows[laid], axis=0)
            chunks.deposit(s, carriers["channel"][stimuli[laid]], points, amounts[laid])

    def _emissions(self) -> tuple[Array, Array, Array]:
        while True:
            rows, stimuli = np.empty((2, self._capacity), np.int64)
            amounts = np.empty(self._capacity)
            count = list_emissions(self._state, rows, stimuli, amounts)
            if count <= self._capacity:
                return rows[:count], stimuli[:count], amounts[:count]
            self._capacity = 2 * count
