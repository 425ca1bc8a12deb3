"""Draws a game as text: the map, the party, what happened, and the keys."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from rich.console import Console, Group
from rich.text import Text

from animat.body.actions import Limb
from animat.core.errors import AnimatError
from animat.engine.actions.builtin import BUILT_IN
from animat.engine.journal import Event
from animat.space.tiles import Blocks, door_at, stops
from animat.world.entity import Entity
from animat.world.world import World

Tile = tuple[int, int]
BY_HAND = {name for name, action in BUILT_IN.items() if action.limb == Limb.HANDS}
NEWS_LINES = 4
LOWEST_MAP = 5
HELD = 2  # a figure's posture
# By whether a tile is a door, then by whether it blocks feet.
GROUND = ((". ", "##"), ("/ ", "++"))


def spoken(text: str) -> str:
    """Without ids, and without anything that a terminal would obey."""
    return re.sub(r"#\d+|[\x00-\x09\x0b-\x1f\x7f-\x9f]", "", text)


def tile_of(entity: Entity) -> Tile:
    return int(entity.position.x), int(entity.position.y)


class Screen:
    """Where players have sight, it shows only what they see, and the ground that they have seen."""

    def __init__(self, world: World, party: list[Entity], console: Console) -> None:
        self._world, self._party, self._console = world, party, console
        scenario = world._engine.model.scenario
        self._settings, self._specs = scenario.play, scenario.templates
        self._looks = {look.template: look for look in world.scenery.looks}
        self._foggy = self._settings.fog and all(hero.get("sight") > 0 for hero in party)
        self._known: set[Tile] = set()
        self._landmarks: dict[Tile, str] = {}
        self._news: deque[tuple[str, bool]] = deque(maxlen=50)
        self._fresh, self._middle = 0, (0, 0)
        for kind in ("signal", "meal", "death", "need", "outcome"):
            world.on(kind, self._hear)

    # What happened

    def tell(self, text: str, *, bad: bool = False) -> None:
        news = spoken(text), bad
        if bad and self._news and self._news[-1] == news:
            # Walking into a wall again must not push the story off the screen.
            self._fresh = max(self._fresh, 1)
            return
        self._news.append(news)
        self._fresh += 1

    def mark_read(self) -> None:
        self._fresh = 0

    def _hear(self, event: Event) -> None:
        who = None if event.id is None else self._world[event.id]
        ours = who in self._party
        if who and not ours and (event.kind == "need" or not self.shows(who.position)):
            return
        if event.kind == "death" and who and not (ours or self._looks[who.template].creature):
            return
        if event.kind == "outcome" and not (event.action in BY_HAND and event.status == "done"):
            return
        self.tell(f"{event.name or 'The world'} {event.news}.", bad=ours and event.kind == "death")

    # What there is

    @property
    def _watchers(self) -> list[Entity]:
        return [hero for hero in self._party if hero.alive]

    def shows(self, place: Any) -> bool:
        return not self._foggy or not self._watchers or any(hero.sees(place) for hero in self._watchers)

    def in_view(self) -> list[Entity]:
        """Everyone and everything that the players may know of, but for what is held."""
        if self._foggy and self._watchers:
            return list({each: None for hero in self._watchers for each in hero.seen()})
        figures = self._world.scenery.figures()
        gaps = np.abs(figures.positions - self._middle)
        near = (gaps <= (self._console.width / 2, self._console.height)).all(axis=1)
        return [self._world[who] for who in np.sort(figures.ids[near & (figures.postures != HELD)]).tolist()]

    def _symbol(self, template: str, style: str = "bold") -> Text:
        given, look = self._specs[template].look, self._looks[template]
        return Text(spoken((given and given.symbol) or template[0].lower()).ljust(1), f"{style} {look.color}")

    def legend(self) -> str:
        drawn = [each for each in self._specs if self._world.count(each) and self._has_symbol(each)]
        return "  ".join(
            ["@ you", "? a sound", *(f"{self._symbol(each).plain} {each.lower()}" for each in drawn)]
        )

    def _has_symbol(self, template: str) -> bool:
        """Where the scenario gives none, all go by their initials."""
        given = [name for name, spec in self._specs.items() if spec.look and spec.look.symbol]
        return template in given or not given

    def _map(self, hero: Entity, height: int) -> Iterator[Text]:
        """Two characters to a tile, which makes tiles about square."""
        s, middle = self._world._engine.state, self._middle
        across, down = (
            range(start := max(0, min(at - room // 2, whole - room)), min(start + room, whole))
            for at, room, whole in (
                (middle[0], self._console.width // 2, s.tiles_across),
                (middle[1], height, s.tiles_down),
            )
        )
        walls = {(x, y) for x in across for y in down if stops(s, x, y, Blocks.FEET)}
        lit = self._lit({(x, y) for x in across for y in down}, walls)
        self._known |= lit
        marks = self._marks(hero, lit)
        for y in down:
            line = Text()
            for x in across:
                ground = "  " if (x, y) not in self._known else GROUND[door_at(s, x, y) > 0][(x, y) in walls]
                shown = marks.get((x, y)) or [Text(ground, "" if (x, y) in lit else "bright_black")]
                cell = Text().join(shown[::-1])
                cell.truncate(2, overflow="crop", pad=True)
                line.append(cell)
            yield line

    def _lit(self, tiles: set[Tile], walls: set[Tile]) -> set[Tile]:
        """A wall's middle is often hidden behind its neighbor, so it shows if the ground beside it does."""
        if not (self._foggy and self._watchers):
            return tiles
        lit: set[Tile] = set()
        for member in self._watchers:
            lit |= {(x, y) for x, y in tiles - walls - lit if member.sees((x + 0.5, y + 0.5))}
        return lit | walls & {(x + i, y + j) for x, y in lit for i in (-1, 0, 1) for j in (-1, 0, 1)}

    def _marks(self, hero: Entity, lit: set[Tile]) -> dict[Tile, list[Text]]:
        """What is on each tile, the most important last."""
        self._landmarks = {tile: each for tile, each in self._landmarks.items() if tile not in lit}
        marks = defaultdict(list, {at: [self._symbol(each, "dim")] for at, each in self._landmarks.items()})
        for sensation in (each for member in self._watchers for each in member.sensations):
            if sensation.origin is not None and not self.shows(sensation.origin):
                marks[int(sensation.origin.x), int(sensation.origin.y)] = [Text("?", "bold yellow")]
        for each in sorted(self.in_view(), key=lambda each: self._looks[each.template].creature):
            if each not in self._party:
                marks[tile_of(each)].append(self._symbol(each.template, "dim" if each.empty else "bold"))
            if not self._looks[each.template].creature:
                self._landmarks[tile_of(each)] = each.template
        for member in sorted(self._watchers, key=lambda each: each == hero):
            letter = "@" if member == hero else spoken(member.name)[:1]
            marks[tile_of(member)].append(Text(letter, f"bold {self._looks[member.template].color}"))
        return marks

    def _sheet(self, member: Entity, hero: Entity) -> Text:
        name = spoken(member.name).ljust(max(len(spoken(each.name)) for each in self._party))
        if not member.alive:
            return Text(f"  {name}  dead", "red")
        spec, parts = self._specs[member.template], []
        for trait in self._settings.show or [*spec.needs, *spec.traits]:
            with suppress(AnimatError):  # a party may be of several templates
                value = member.get(trait)
                shown = f"{value:.3g}" if isinstance(value, float) else str(value)
                parts.append(f"{shown:8}" if isinstance(value, str) else f"{trait} {shown:2}")
        parts.append(", ".join(each.template.lower() for each in member.contents))
        line = f"{'@' if member == hero else ' '} {name}  {spoken('  '.join(parts))}"
        return Text(line, "bold" if member == hero else "")

    def _story(self) -> Iterator[Text]:
        """The latest news, run together to fit, with what the player has already seen in gray."""
        story = Text()
        for age, (text, bad) in zip(range(len(self._news), 0, -1), self._news, strict=True):
            story.append(text, "bright_black" if age > self._fresh else "red" if bad else "")
            story.append("\n" if age == self._fresh + 1 else " ")
        lines = [line for line in story.wrap(self._console, self._console.width) if line.plain.strip()]
        return iter([*lines[-NEWS_LINES:], *[Text()] * NEWS_LINES][:NEWS_LINES])

    def frame(self, hero: Entity, headline: str, footer: Sequence[str]) -> Group:
        self._middle = tile_of(hero) if hero.alive else self._middle
        feet = [
            line
            for each in footer
            for line in Text(spoken(each), "cyan").wrap(self._console, self._console.width)
        ]
        members = [hero, *(each for each in self._party if each != hero)][: self._console.height // 4]
        below = [self._sheet(each, hero) for each in self._party if each in members] + [*self._story(), *feet]
        drawn = self._map(hero, max(self._console.height - len(below) - 1, LOWEST_MAP))
        lines = [Text(spoken(headline), "bold"), *drawn, *below]
        for line in lines:
            line.rstrip()
            line.truncate(self._console.width, overflow="ellipsis")
        return Group(*lines)
