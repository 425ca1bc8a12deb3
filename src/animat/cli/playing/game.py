"""The loop of a game: step the world until a player is needed, and ask."""

from contextlib import nullcontext
from pathlib import Path

from rich.console import Console, RenderableType
from rich.live import Live
from rich.text import Text

from animat.cli.asking import TerminalAnswering
from animat.cli.playing.choosing import Cancelled, Chooser, bindings
from animat.cli.playing.keyboard import DIRECTIONS, ENTER, TAB, KeyReader
from animat.cli.playing.screen import Screen, spoken
from animat.cli.saving import saving
from animat.core.errors import AnimatError
from animat.world.actions import Action
from animat.world.entity import Entity
from animat.world.world import World

# A long action is broken off after this many ticks, so that a hopeless chase can't keep the keyboard.
PATIENCE = 2000
WAIT_SECONDS = 0.2
WAITING = (".", " ", "5")


def play(world: World, names: list[str], save: Path | None, answering: TerminalAnswering) -> None:
    chosen = [world[name] for name in names]
    if not (chosen or world.players):
        raise AnimatError("nothing in this world has the mind external; take a creature over with --as NAME")
    for each in chosen:
        each.take_over()
    with saving(world, save):
        GameLoop(world, chosen, answering).run()
    if save:
        print(f"Saved. To go on: animat play {save}")


class GameLoop:
    def __init__(self, world: World, chosen: list[Entity], answering: TerminalAnswering) -> None:
        self._world, self._party, self._interview = world, world.players, answering
        self._settings, self._console = world._engine.model.scenario.play, Console(highlight=False)
        self._screen, self._keyboard = Screen(world, self._party, self._console), KeyReader()
        self._measurement = (world.recording and world.recording._measurement) or world.measure(keep=False)
        self._live = Live(console=self._console, screen=True, auto_refresh=False)
        self._hero = next(iter(chosen or self._steered or self._party))
        self._acting: dict[Entity, int] = {}  # those whose outcome is yet to be told, and since when

    def run(self) -> None:
        try:
            with self._keyboard.listening(), self._live if self._console.is_terminal else nullcontext():
                while not self._ending():
                    if hero := self._next_to_ask():
                        self._ask(hero)
                    else:
                        self._step()
        except (EOFError, KeyboardInterrupt):
            if self._world._guard.torn:
                raise
        ending = self._ending() or "you left the game"
        headline = f"After {self._world.tick:,} {self._unit.lower()}s, {ending}."
        self._console.print(self._screen.frame(self._hero, self._headline, ()))
        self._console.print(Text(spoken(headline), "bold"))
        (self._world.recording or self._measurement).close()

    # Who plays

    @property
    def _living(self) -> list[Entity]:
        return [each for each in self._party if each.alive]

    def _has_stand_in(self, member: Entity) -> bool:
        mind = self._world._engine.model.scenario.templates[member.template].mind
        return bool(mind and (mind.type != "external" or getattr(mind, "idle", None)))

    @property
    def _steered(self) -> list[Entity]:
        return [each for each in self._living if each.taken_over or not self._has_stand_in(each)]

    def _switch(self) -> None:
        """Steer each alone in turn, and then all."""
        choices = [each for each in self._living if self._has_stand_in(each)]
        taken = [each for each in choices if each.taken_over]
        after = choices[choices.index(taken[0]) + 1 :] if len(taken) == 1 else choices
        for each in choices:
            (each.take_over if each in (after[:1] or choices) else each.hand_back)()
        self._screen.tell(f"You play {', '.join(each.name for each in self._steered)}.")

    def _next_to_ask(self) -> Entity | None:
        if not self._steered:
            self._switch()
        idle = [each for each in self._steered if not (each.intention or each.busy)]
        turns = self._world.turns
        if turns and turns.head in idle and (turns.midway or not turns.waiting):
            return turns.head
        # Those who take no turns are asked between ticks.
        ordered = turns.order if turns else []
        return next((each for each in idle if each not in ordered), None)

    # Time

    @property
    def _unit(self) -> str:
        return "Round" if self._world.turns else "Tick"

    def _ending(self) -> str | None:
        self._measurement._poll()
        return self._measurement.stopped or (None if self._living else "nobody is left to play")

    def _step(self) -> None:
        world = self._world
        if world.questions:
            self._live.stop()
            with self._keyboard.paused():
                self._interview.settle(world)
            if self._console.is_terminal:
                self._live.start()
        (world.turns.play if world.turns else world.step)()
        self._party += [each for each in world.players if each not in self._party]
        for hero, since in list(self._acting.items()):
            if hero.alive and hero.intention and world.tick < since + PATIENCE:
                continue
            del self._acting[hero]
            if hero.alive and hero.intention:
                hero.intend()
            elif hero.alive and (outcome := hero.outcome).failed:
                action = outcome.action.replace("_", " ")
                self._screen.tell(f"{hero.name} fails to {action}: {outcome.reason}.", bad=True)

    # Asking

    @property
    def _headline(self) -> str:
        tick = self._world.tick + self._world._engine.midway
        return f"{self._unit} {tick:,}. {self._settings.goal}"

    def _key_after(self, shown: RenderableType) -> str:
        if self._console.is_terminal:
            self._live.update(shown, refresh=True)
        else:
            self._console.print(shown, "")
        return self._keyboard.read()

    def _prompt(self, *footer: str) -> str:
        return self._key_after(self._screen.frame(self._hero, self._headline, footer))

    def _ask(self, hero: Entity) -> None:
        self._hero = hero
        keys = bindings(hero.actions, self._settings)
        own = "  ".join(f"{key} {each.name.replace('_', ' ')}" for key, each in keys.items())
        switch = "  tab switch" if sum(map(self._has_stand_in, self._living)) > 1 else ""
        key = self._prompt(f"{hero.name}: arrows or wasd walk  . wait{switch}  ? help  q quit", own)
        if key == ENTER:
            return
        self._screen.mark_read()
        chooser = Chooser(self._world, hero, self._prompt, self._screen.in_view)
        try:
            if key in DIRECTIONS:
                self._intend(hero, chooser.walk(DIRECTIONS[key], self._settings.walk))
            elif key in keys:
                self._intend(hero, chooser.complete(keys[key]))
            elif key in WAITING:
                # Where a tick is a sliver of time, waiting for one would show nothing.
                ticks = 1 if self._world.turns else max(round(WAIT_SECONDS / self._world.tick_seconds), 1)
                self._intend(hero, Action("wait", ticks=ticks))
            elif key == TAB:
                self._switch()
            elif key == "?":
                self._key_after(Text(spoken(self._help(hero))))
            elif key == "q":
                raise EOFError
        except Cancelled:
            pass
        except AnimatError as error:
            self._screen.tell(f"{error}.", bad=True)

    def _intend(self, hero: Entity, action: Action) -> None:
        hero.intend(action)
        self._acting[hero] = self._world.tick

    def _help(self, hero: Entity) -> str:
        walking = next((each.doc for each in hero.actions if each.name == self._settings.walk), "Walk.")
        lines = [f"arrows, wasd, 1 to 9  {walking}"]
        lines += [
            f"{key}  {each.doc or each.name}" for key, each in bindings(hero.actions, self._settings).items()
        ]
        lines += ["tab  Play another, or all. The rest look after themselves.", "", self._screen.legend(), ""]
        return "\n".join([*lines, str(self._world.why(hero)), "", "Press any key."])
