"""A small game that owns its loop and embeds a world. It needs pygame-ce, from the extra `game`."""

import importlib.util
import math
from pathlib import Path

import numpy as np
import pygame

import animat
from animat import keylock

HERE = Path(__file__).parent
SCALE, PANEL, FRAMES_A_SECOND = 14, 84, 60
HEX_WIDTH = 4
BUTTONS = {pygame.K_w: "W", pygame.K_a: "A", pygame.K_s: "S", pygame.K_d: "D", pygame.K_e: "E"}
GROUND = {"grass": "#79a857", "road": "#c9b181", "forest": "#35693f", "marsh": "#5f7a6b", "water": "#3f73a8"}
FIGURES = {"Miller": "#f3e2a0", "Fisher": "#9fdcf5", "Gang": "#e5484d", "Player": "#ffffff"}
NIGHT, INK = (8, 10, 28), "#e8e6df"


def load_world() -> animat.World:
    """By path, so that a copy made with `animat new` uses its own files."""
    spec = importlib.util.spec_from_file_location("torchlight_behaviors", HERE / "behaviors.py")
    assert spec and spec.loader
    behaviors = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(behaviors)
    return animat.load(HERE / "scenario.yaml", behaviors=behaviors)


class Game:
    def __init__(self) -> None:
        self.world = load_world()
        self.player = self.world["You"]
        self.neuron = keylock.neuron(self.player)
        self.pressed: set[str] = set()
        self.story = "WASD walks. E double-crosses a villager whom you stand beside."
        self.world.on("signal", self._tell)
        pygame.init()
        pygame.display.set_caption("torchlight")
        width, height = (int(side * SCALE) for side in self.world.size)
        self.screen = pygame.display.set_mode((width, height + PANEL))
        self.font = pygame.font.Font(None, 24)
        self.ground = self._draw_ground(pygame.Surface((width, height)))

    def _tell(self, event: animat.Event) -> None:
        if event.signal == "double_cross":
            self.story = f"You double-cross {self.world[event.value].name}. It will not be forgotten."
        elif event.signal == "ambush":
            self.story = f"Ambush! {event.value['size']:.0f} {event.value['faction']} have come for you."
        elif not self.world.count("Gang"):
            self.story = "Something rustles nearby, and slinks away."

    def frame(self) -> bool:
        """Read the keyboard, advance one tick and draw. Say whether to go on."""
        for event in pygame.event.get():
            if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
                return False
            if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key in BUTTONS:
                (self.pressed.add if event.type == pygame.KEYDOWN else self.pressed.discard)(
                    BUTTONS[event.key]
                )
        self.neuron.input(*self.pressed)
        self.world.step()
        self._draw()
        return True

    def _draw_ground(self, surface: pygame.Surface) -> pygame.Surface:
        layers = (
            self.world.terrain.get(name).ravel().tolist() for name in ("hex_column", "hex_row", "terrain")
        )
        radius = HEX_WIDTH / math.sqrt(3)
        corners = [pygame.Vector2(0, radius).rotate(60 * turn) for turn in range(6)]
        for column, row, terrain in sorted(set(zip(*layers, strict=True))):
            if terrain in GROUND:
                center = pygame.Vector2((column + 0.5 + row % 2 / 2) * HEX_WIDTH, (1 + 1.5 * row) * radius)
                outline = [(center + corner) * SCALE for corner in corners]
                pygame.draw.polygon(surface, GROUND[terrain], outline)
                pygame.draw.aalines(surface, "#2b3a2a", True, outline)
        return surface

    def _draw(self) -> None:
        screen = self.screen
        screen.fill(NIGHT)
        screen.blit(self.ground, (0, 0))
        for template, color in FIGURES.items():
            for x, y, _ in self.world.positions(template) * SCALE:
                pygame.draw.aacircle(screen, NIGHT, (x, y), 0.8 * SCALE)
                pygame.draw.aacircle(screen, color, (x, y), 0.65 * SCALE)
        screen.blit(self._darkness(), (0, 0))
        for line, text in enumerate([self.story, *self._status()]):
            screen.blit(self.font.render(text, True, INK), (12, self.ground.get_height() + 8 + 24 * line))
        pygame.display.flip()

    def _darkness(self) -> pygame.Surface:
        """One pixel a tile, smoothed up to the screen."""
        across, down = map(int, self.world.size)
        x, y = np.ogrid[:across, :down]
        here, reach = self.player.position, self.player.get("sight")
        shade = pygame.Surface((across, down), pygame.SRCALPHA)
        shade.fill(NIGHT)
        far = np.hypot(x + 0.5 - here.x, y + 0.5 - here.y) / reach
        pygame.surfarray.pixels_alpha(shade)[:] = 190 * np.minimum(far, 1) ** 3
        return pygame.transform.smoothscale(shade, self.ground.get_size())

    def _status(self) -> list[str]:
        hour, ground = (self.neuron.keys(name)[0].payload for name in ("time", "hex"))
        grudges = keylock.neuron(self.world["Fate"]).keys("double_cross")
        return [
            f"{int(hour['value']):02}:00    {ground['terrain']}, cost {ground['cost']:g}    "
            f"torch {self.player.get('sight'):.0f}    vigor {self.player.need('vigor'):.0%}",
            "Grudges: "
            + (", ".join(f"{k.payload['faction']} {k.attraction:.1f}" for k in grudges) or "none"),
        ]


def main() -> None:
    game, clock = Game(), pygame.time.Clock()
    while game.frame():
        clock.tick(FRAMES_A_SECOND)
    pygame.quit()


if __name__ == "__main__":
    main()
