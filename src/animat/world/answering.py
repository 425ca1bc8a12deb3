"""Answers a world's questions from those given beforehand, and from the defaults."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from animat.core.errors import UnknownName, unknown

if TYPE_CHECKING:
    from animat.features.questions.question import Question
    from animat.world.world import World


class Answering:
    """Call `settle` after loading, and again whenever a step raises `OpenQuestions`. Text is parsed."""

    means = "--answer ID=VALUE or --defaults (in Python, answers= or defaults=)"

    def __init__(self, answers: Mapping[str, Any], defaults: bool) -> None:
        self._defaults, self._unused = defaults, dict(answers)
        self._offered: set[str] = set()

    def settle(self, world: "World") -> None:
        """Leave no question open. With nobody to ask, raise `OpenQuestions`."""
        from animat.features.questions.question import OpenQuestions

        while questions := self._use_all(world):
            if not self._prompt(world, questions[0]):
                strays = (unknown("question", name, sorted(self._offered)) for name in self._unused)
                raise OpenQuestions(
                    questions, f"; use {self.means}{''.join(f' ({each})' for each in strays)}"
                )
        # Only something that the timeline spawns could still ask.
        if not any("spawn" in each.command for each in world.timeline):
            self._refuse_unused()

    def answer(self, world: "World") -> None:
        """Give the answers, and leave the other questions open."""
        self._use_all(world)
        self._refuse_unused()

    def _refuse_unused(self) -> None:
        for name in self._unused:
            raise UnknownName("question", name, sorted(self._offered))

    def _use_all(self, world: "World") -> list["Question"]:
        """The questions that neither the answers nor the defaults close."""
        while questions := self._use_answers(world):
            self._offered.update(each.id for each in questions)
            if not self._defaults:
                break
            if self._unused:
                world.answer(questions[0], questions[0].default)
            else:
                world.answer_defaults()
        return questions

    def _use_answers(self, world: "World") -> list["Question"]:
        while True:
            questions = {each.id: each for each in world.questions}
            if not (ready := [name for name in self._unused if name in questions]):
                return list(questions.values())
            for name in ready:
                given = self._unused.pop(name)
                world.answer(name, questions[name].parse(given) if isinstance(given, str) else given)

    def _prompt(self, world: "World", question: "Question") -> bool:
        """Whether there was somebody to put a question to."""
        return False
