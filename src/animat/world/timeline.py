"""`world.schedule` and `world.cancel`."""

from typing import Any

from animat.core.errors import AnimatError
from animat.core.readonly import frozen
from animat.engine.engine import Engine
from animat.engine.timeline import Appointment
from animat.model.commands import AddToTimeline, Cancel, parse_command
from animat.model.problems import Invalid
from animat.scenario.document import Origin, Source, grow_tree
from animat.scenario.references import command_problems
from animat.world.arguments import plain, whole_number

RESCHEDULE = "call world.cancel(appointment) and world.schedule(tick, ...)"


def schedule(engine: Engine, tick: int, command: dict[str, Any]) -> Appointment:
    data = grow_tree(plain(command, engine), Origin(Source("schedule"), ()))
    spawned = (each.command["name"] for each in engine.timeline if "name" in each.command)
    parsed = parse_command(data)
    # The timeline's own names are slow to gather, so they are tried only if the world's are not enough.
    if list(command_problems(engine.model, parsed, engine.lookup.ids)):
        if problems := list(command_problems(engine.model, parsed, {*engine.lookup.ids, *spawned})):
            raise Invalid(problems)
    due = whole_number("tick", tick, engine.state.tick + 1)
    engine.apply(AddToTimeline(tick=due, command=data))
    return shown(Appointment(due, engine.timeline.issued, data))


def cancel(engine: Engine, appointment: Appointment) -> bool:
    if not isinstance(appointment, Appointment):
        raise AnimatError(f"cancel takes what schedule returned, got {appointment!r:.60}")
    if found := engine.timeline.has(appointment.tick, appointment.number):
        engine.apply(Cancel(tick=appointment.tick, number=appointment.number))
    return found


def shown(appointment: Appointment) -> Appointment:
    return appointment._replace(command=frozen(appointment.command, "an appointment's command", RESCHEDULE))
