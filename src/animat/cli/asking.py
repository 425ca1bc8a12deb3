"""Answers a world's questions from `--answer`, from the defaults or at a terminal."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from animat.core.errors import AnimatError
from animat.world.answering import Answering

if TYPE_CHECKING:
    from animat.features.questions.question import Question
    from animat.world.world import World

Answers = Annotated[
    list[str] | None,
    typer.Option("--answer", metavar="ID=VALUE", help="Answer a question, as in Ann.strength=12."),
]
Defaults = Annotated[bool, typer.Option("--defaults", help="Give all other questions their default answers.")]


def at_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def parse_answers(answers: list[str] | None) -> dict[str, str]:
    parsed: dict[str, str] = {}
    for answer in answers or ():
        name, equals, value = (part.strip() for part in answer.partition("="))
        if not equals:
            raise AnimatError(f"--answer takes ID=VALUE, got {answer!r}")
        if parsed.setdefault(name, value) != value:
            raise AnimatError(f"--answer gives {name} two answers")
    return parsed


class TerminalAnswering(Answering):
    """Asks at a terminal for the rest."""

    means = "--answer ID=VALUE, --defaults or a terminal"

    def __init__(self, answers: list[str] | None = None, defaults: bool = False) -> None:
        super().__init__(parse_answers(answers), defaults)
        # Called before each prompt, to take down whatever would draw over it.
        self.clear_screen: Callable[[], None] = lambda: None

    def _prompt(self, world: "World", question: "Question") -> bool:
        """Ask once, on standard error, since standard output may be a file. False at the end of input."""
        from animat.features.questions.question import shown

        if not (sys.stdin and sys.stdin.isatty()):
            return False
        self.clear_screen()
        is_basket = question.kind in ("take", "buy") and isinstance(question.default, list)
        default = ", ".join(question.default) or "none" if is_basket else shown(question.default)
        print(f"{question}\n[{default}] > ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            print(file=sys.stderr)
            return False
        try:
            world.answer(question, question.parse(line) if line.strip() else question.default)
        except AnimatError as error:
            print(error, file=sys.stderr)
        return True
