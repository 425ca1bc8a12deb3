"""The page's changes to a world."""

from dataclasses import replace

from animat import AnimatError, Stimulus, World
from animat.viewer import messages as m

NOISE = Stimulus("sound", "noise", 1)


def stimuli(world: World) -> dict[str, Stimulus]:
    """What the page may emit, sounds first. A scenario that has no sound still gets a noise to make."""
    declared = world.stimuli
    sounds = {name: each for name, each in declared.items() if each.type == "sound"}
    return (sounds or {NOISE.id: NOISE}) | declared


def apply(world: World, edit: m.Edit | m.Slide) -> None:
    match edit:
        case m.Slide():
            world.params[edit.param] = edit.value
        case m.Drop():
            world.spawn(edit.template, edit.at)
        case m.EmitRequest():
            if (stimulus := stimuli(world).get(edit.stimulus)) is None:
                raise AnimatError(f"there is no stimulus {edit.stimulus!r}")
            world.senses.apply_stimulus(*edit.at, replace(stimulus, intensity=edit.intensity))
        case m.Wall():
            _draw_wall(world, edit)
        case m.AnswerRequest():
            question = next((each for each in world.questions if each.id == edit.question), None)
            if question is None:
                raise AnimatError(f"the question {edit.question!r} is not open")
            world.answer(
                question.id, question.parse(edit.value) if isinstance(edit.value, str) else edit.value
            )
        case m.Defaults():
            world.answer_defaults()
        case m.Control(taken=True):
            world[edit.who].take_over()
        case m.Control():
            world[edit.who].hand_back()
        case m.IntendRequest():
            action = world[edit.who].action(edit.action)
            action.params.update(edit.params)
            world[edit.who].intend(action)


def _draw_wall(world: World, wall: m.Wall) -> None:
    """A tile that is refused doesn't spoil the rest of the stroke."""
    refusals = []
    for x, y in wall.tiles:
        try:
            world.terrain.set_tile(x, y, solid=wall.solid)
        except AnimatError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
