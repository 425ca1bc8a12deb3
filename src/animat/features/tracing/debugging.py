"""Python's debugger, which stops only in users' functions."""

import pdb
from collections.abc import Callable, Iterable
from types import FrameType, FunctionType
from typing import Any

from animat.behaviors.inspection import nested


class Debugger(pdb.Pdb):
    def __init__(self, functions: Iterable[FunctionType]) -> None:
        super().__init__(nosigint=True)
        self._codes = {code for each in functions for code in nested(each.__code__)}
        self.has_stopped = self._has_quit = False

    def stop_here(self, frame: FrameType) -> bool:
        return frame.f_code in self._codes and super().stop_here(frame)

    def get_stack(self, f: FrameType | None, t: Any) -> tuple[list[tuple[FrameType, int]], int]:
        """So that `where` and `up` skip the engine's frames too."""
        own = [each for each in super().get_stack(f, t)[0] if each[0].f_code in self._codes or each[0] is f]
        return own, len(own) - 1

    def user_call(self, frame: FrameType, argument_list: Any) -> None:
        """The stop is at the function's first line instead."""
        self.has_stopped = True

    def set_quit(self) -> None:
        self._has_quit = True
        super().set_quit()

    def take_turn(self, play: Callable[[], object]) -> None:
        if self._has_quit:
            play()
        else:
            self.runcall(play)
