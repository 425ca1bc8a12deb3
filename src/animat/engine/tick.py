"""The tick: every stage in order."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from animat.behaviors.mind import Mind
from animat.body import containers
from animat.body.births import give_birth, scatter
from animat.body.claims import make_room_for_lots
from animat.body.death import bury
from animat.body.food import serve
from animat.body.motion import pursue, stride
from animat.body.stages import begin_actions, fire_due
from animat.core.entities import prepare_moves
from animat.core.errors import AnimatError
from animat.core.jit import Kernel
from animat.core.stopwatch import Timing, untimed
from animat.core.workers import Workers
from animat.engine.phases import Phase
from animat.knowledge.perception import endow_knowledge, perceive
from animat.space.index import refresh_index
from animat.space.order import tidy

if TYPE_CHECKING:
    from animat.engine.engine import Engine

Stages = Iterator[tuple[str, Callable[[], object]]]
# Walking is so quick that only a great many walkers are worth a second thread.
WALKERS_WORTH_SHARING = 16384


class Tick:
    """Call it to advance by one tick. It returns whatever went wrong in users' code on the way."""

    def __init__(self, engine: "Engine") -> None:
        self._engine, self._state, self._thinkers = engine, engine.state, engine.workers
        self._failures: list[AnimatError] = []

    # The order. A stage that the scenario can't need is left out.

    def _opening(self) -> Stages:
        engine = self._engine
        yield "tidying rows", self._tidy
        for name, mind in engine.timetable.learners():
            yield f"learning: {name}", partial(mind.learn, engine.workers)
        yield "timers and timeline", self._ring
        yield "surveying terrain", engine.ground.survey
        if engine.physics.in_use:
            yield "moving", engine.physics.forget

    def _phase(self, phase: Phase) -> Stages:
        s = self._state
        if s.sizes["holding"]:
            yield "containers", partial(containers.take_stock, s)
        if phase.looks:
            yield "indexing", partial(refresh_index, s)
        if phase.perceives:
            yield "seeing", partial(self._perceive, phase.number)
        yield "players", partial(self._prompt, phase.number)
        external = self._engine.timetable.external
        if contested := external.shares_legs(phase.jobs):
            yield "players", external.lock_intent
        yield "showing traits", self._show_traits
        for job, name, mind in phase.jobs:
            yield f"thinking: {name}", partial(self._think, mind, job)
        yield "interactions", self._interact
        yield "acting", partial(self._act, phase.number)
        if contested:
            yield "players", external.unlock_intent

    def _closing(self) -> Stages:
        yield "sound and scent", self._stir_air
        yield "timers and timeline", partial(self._engine.keep_appointments, between_ticks=True)

    # Running

    def prepare(self) -> None:
        s = self._state
        kernels: list[Kernel[..., Any]] = [refresh_index, fire_due, begin_actions, serve, stride, pursue]
        kernels += [scatter, give_birth]
        kernels += [perceive, endow_knowledge] if s.knows.any() else []
        kernels += containers.KERNELS if s.sizes["holding"] else []
        for each in kernels:
            each.prepare(s)
        prepare_moves(s)
        import_module("numpy.ma")  # or the first `np.unique` would, which takes a frame
        self.lay_out()

    def lay_out(self, timed: Timing = untimed) -> None:
        def listed(stages: Stages) -> list[Callable[[], object]]:
            return [timed(name, work) for name, work in stages]

        self._first, self._last = listed(self._opening()), listed(self._closing())
        self._phases = [listed(self._phase(phase)) for phase in self._engine.timetable.phases]
        self._engine.interactions.time_with(timed)
        self._move = timed("moving", self._walk)
        self._deliver = timed("births", self._engine.population.deliver)

    def __call__(self) -> list[AnimatError]:
        """A turn-based tick stops midway if a turn has to wait, and the next call goes on from there."""
        self._failures = []
        if self._engine.rounds:
            self._engine.rounds.play()
        else:
            self.begin()
            for number in range(len(self._phases)):
                self.run(number, self._engine.workers)
            self.end()
        return self._failures and sorted(self._failures, key=lambda failure: getattr(failure, "who", 0))

    def begin(self) -> None:
        self._state.tick += 1
        for stage in self._first:
            stage()

    def run(self, phase: int, thinkers: Workers) -> None:
        self._thinkers, external = thinkers, self._engine.timetable.external
        for stage in self._phases[phase]:
            stage()
        if external.plans:
            external.review(phase)
        external.release_the_dead()
        self._engine.journal.collect()

    def end(self) -> None:
        for stage in self._last:
            stage()

    # The stages

    def _tidy(self) -> None:
        bury(self._state)
        tidy(self._state)

    def _ring(self) -> None:
        engine = self._engine
        fire_due(self._state)
        engine.timetable.external.release_the_dead()
        engine.journal.collect()
        engine.keep_appointments()
        if engine.journal.follows_sight:
            engine.journal.note_sight()

    def _perceive(self, phase: int) -> None:
        s = self._state
        if s.last_change >= s.tick - 1:
            self._thinkers.share(partial(perceive, s, phase), s.entities)

    def _prompt(self, phase: int) -> None:
        external = self._engine.timetable.external
        if external.plans or self._state.sizes["attempting"]:
            external.begin(phase)

    def _show_traits(self) -> None:
        """While thinking, others show their traits as the phase began."""
        s = self._state
        if s.shown.size:
            rows = s.entities
            s.shown[:rows] = s.own[:rows]

    def _think(self, mind: Mind, job: int) -> None:
        self._failures += mind.think(job, self._thinkers)

    def _interact(self) -> None:
        s, engine = self._state, self._engine
        if s.sizes["queue_slots"]:
            self._failures += engine.interactions.settle(engine.journal.signal)
        if s.ledger.values:
            self._failures += engine.life.adopt_drafts()

    def _stir_air(self) -> None:
        self._engine.atmosphere.turn(self._failures)

    def _act(self, phase: int) -> None:
        """Meals are settled where everyone stood as they thought. Then all move, and children are born."""
        s, physics = self._state, self._engine.physics
        if not (active := begin_actions(s, phase)):
            return
        holding = s.sizes["holding"]
        if holding:
            containers.claim_things(s, phase)
        if holding or s.claimed:
            make_room_for_lots(s, s.claimed)
            (containers.settle if holding else serve)(s)
        if physics.in_use:
            with physics.holding_still():
                self._move(phase, active)
        else:
            self._move(phase, active)
        if holding:
            containers.carry(s)
        if s.expecting:
            try:
                self._deliver()
            except AnimatError as error:
                self._failures.append(AnimatError(f"nobody could be born on tick {s.tick}: {error}"))

    def _walk(self, phase: int, active: int) -> None:
        s, ground = self._state, self._engine.ground
        rough = s.sizes["routes_each"]
        if rough:
            ground.scout(phase)
        self._engine.workers.share(partial(stride, s, phase), active, WALKERS_WORTH_SHARING)
        if s.followers:
            if rough:
                ground.scout(phase, s.following[: s.followers])
            pursue(s)
        for mind in self._engine.timetable.steppers:
            mind.add_steps(phase)
