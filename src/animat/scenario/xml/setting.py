"""The scenario that an exported world's objects stand in: all but its population, as of now."""

from typing import Any

from animat.engine.engine import Engine
from animat.model.commands import parse_command
from animat.scenario.references import command_problems

WRITTEN_ANEW = ("population", "timeline", "departed")


def setting(engine: Engine, entities: list[dict[str, Any]]) -> dict[str, Any]:
    """Time starts again from 0. Beliefs and commands that name the dead are left out."""
    model, now = engine.model, engine.state.tick
    scenario = {key: value for key, value in model.source.items() if key not in WRITTEN_ANEW}
    living = {each["name"] for each in entities}
    gone = model.founders.keys() - living
    templates = _without_beliefs(model.source.get("templates", {}), gone - model.templates.keys())
    scenario["templates"] = {
        name: _undoing(templates.get(template.get("extends")), template)
        for name, template in templates.items()
    }
    for plugin in engine.plugins.values():
        plugin.export(scenario, gone)
    names = {str(name) for name in living | {each.command.get("name") for each in engine.timeline} if name}
    if timeline := [
        {"tick": each.tick - now, **each.command}
        for each in engine.timeline
        if not any(command_problems(model, parse_command(each.command), names))
    ]:
        scenario["timeline"] = timeline
    if now:
        scenario["ticks"] = max(model.scenario.ticks - now, 0)
    return scenario


def _undoing(parent: Any, heir: Any) -> Any:
    """The heir, with a null for each key that it would otherwise inherit again."""
    if not (isinstance(parent, dict) and isinstance(heir, dict)):
        return heir
    return dict.fromkeys(key for key in parent if key not in heir) | {
        key: _undoing(parent.get(key), value) for key, value in heir.items()
    }


def _without_beliefs(node: Any, gone: set[str]) -> Any:
    if isinstance(node, list):
        return [each for each in node if not (isinstance(each, dict) and str(each.get("about")) in gone)]
    if isinstance(node, dict):
        return {key: _without_beliefs(value, gone) for key, value in node.items()}
    return node
