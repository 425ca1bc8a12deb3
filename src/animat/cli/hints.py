"""What is valid in a scenario, but probably not meant."""

from collections.abc import Iterator

from animat.engine.engine import Engine
from animat.features.questions.plugin import Questions


def hints(engine: Engine) -> Iterator[str]:
    for plugin in engine.plugins.values():
        yield from plugin.hints()
    yield from engine.phase_table.library.doubts()
    if questions := Questions.of(engine).forms.questions():
        yield f"it starts with open questions, {len(questions):,} in all; the first is {questions[0]}"
