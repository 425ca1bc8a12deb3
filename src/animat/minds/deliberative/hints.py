"""What is valid in a deliberative creature, but probably not meant."""

from collections.abc import Iterator

from animat.minds.deliberative.spec import DeliberativeMind
from animat.model.model import Model
from animat.model.templates import Template
from animat.model.values import Distribution, NumberSource

MOST_NAMED = 4


def helpless_creatures(model: Model) -> Iterator[str]:
    """Deliberative creatures that will come to have a need, and no way to meet it."""
    templates = model.scenario.templates
    bases = {spec.extends for spec in model.specs} - {each for _, each, _ in model.scenario.members()}
    providers: dict[str, list[str]] = {}
    for name, spec in templates.items():
        if spec.provision and spec.provision.need:
            providers.setdefault(spec.provision.need, []).append(name)
    for name, spec in templates.items():
        if name not in bases and (mind := spec.mind_of(DeliberativeMind)):
            yield from (f"templates.{name}: {lack}" for lack in _lacks(spec, mind, providers))


def _lacks(spec: Template, mind: DeliberativeMind, providers: dict[str, list[str]]) -> Iterator[str]:
    needs = {
        name: need
        for name, need in spec.needs.items()
        if _can_be_positive(need.decay) and name not in mind.options
    }
    if needs and not (_can_be_positive(spec.senses.sight) or spec.senses.hears or spec.senses.smells):
        yield "it has no senses to find what it needs; give it `senses: {sight: 10}`, say"
    if needs and not _can_be_positive(spec.speed):
        yield "it can't go to what it needs; give it a `speed`"
    for name, need in () if mind.plans else needs.items():
        quality = Model.sought(name, need)
        if name not in providers:
            others = ", ".join(list(providers)[:MOST_NAMED])
            yield f"no template's `food` or `provides` meets its need {name}" + (
                others and f"; they meet {others}"
            )
        elif not any(belief.that == quality for belief in mind.beliefs):
            belief = f"{{about: {providers[name][0]}, that: {quality}}}"
            yield f"it doesn't know what meets its need {name}; add `{belief}` to its mind's `beliefs`"


def _can_be_positive(number: NumberSource) -> bool:
    return number.distribution != Distribution.FIXED or number.first > 0
