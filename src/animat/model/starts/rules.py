"""Initializers as they bear on one template: names looked up, nesting flattened and types checked."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError, Message, unknown
from animat.model.data import encode
from animat.model.declarations import array_parts, bind, is_initializer
from animat.model.definitions import Definitions
from animat.model.dice import is_dice
from animat.model.domains import NUMERIC, Domain, TraitType
from animat.model.problems import Invalid, Path, validate
from animat.model.sampler import Sampler
from animat.model.starts.initializers import EVERYTHING, InitializerSpec, Item, named
from animat.model.values import Distribution, NumberSource

MOST_NESTED = 32
MOST_STEPS = 10_000
WORD_HINT = "(a word as a value is written {fixed: word})"
DRAW_HINT = "(these are fixed values; a draw goes in `initializer: {traits: {...}}`)"
NOTHING = frozenset[str]()


class Draw:
    """An automatic initializer of one trait."""

    def __init__(self, spec: InitializerSpec, domain: Domain, label: int) -> None:
        start: NumberSource | None
        self.options: list[Any]
        self._shape = domain.shape
        if self._shape and not isinstance(spec.fixed, list):
            start, self.options = array_parts(spec, domain)[0], []
        else:
            start, self.options = bind(spec, domain)
        self._sampler = Sampler(start, label) if start and len(self.options) != 1 else None
        self._type = int if domain.type is TraitType.WHOLE else float

    @property
    def is_fixed(self) -> bool:
        return self._sampler is None

    def values(self, seed: int, tick: int, ids: Array) -> list[Any]:
        if self._sampler is None:
            return self.options * len(ids)
        if self._shape:
            cells = ids[:, None] * (size := math.prod(self._shape)) + np.arange(size)
            return self._sampler.draw(seed, tick, cells.ravel()).reshape(-1, *self._shape).tolist()
        draws = self._sampler.draw(seed, tick, ids)
        if self.options:
            return [self.options[at] for at in draws.astype(np.intp).tolist()]
        return draws.astype(self._type).tolist()


@dataclass(eq=False)
class Rule:
    """All that some initializers do to a member of one template. Of two for a trait, the later counts."""

    wanted: frozenset[str] = NOTHING  # the traits that the template's own tables don't settle
    drawn: dict[str, Draw] = field(default_factory=dict)
    asked: dict[str, InitializerSpec] = field(default_factory=dict)
    picks: list[InitializerSpec] = field(default_factory=list)
    stock: list[Item] = field(default_factory=list)
    offers: list[InitializerSpec] = field(default_factory=list)
    steps: int = 0


def _asking(spec: InitializerSpec) -> InitializerSpec:
    return validate(InitializerSpec, {**spec.as_data, "ask": True})


class Rules:
    """Each method raises an AnimatError if an initializer doesn't suit the template."""

    def __init__(self, model: Definitions) -> None:
        self.model, self._known = model, model.scenario.initializers
        self._rules: dict[Any, Rule] = {}
        self._nesting = 0  # how many picks deep `promised` is
        self._promised: dict[tuple[int, str], frozenset[str]] = {}

    def check_values(
        self, kind: int, given: Mapping[str, Any], path: Path = ()
    ) -> tuple[dict[str, Any], frozenset[str]]:
        """Explicit values by their traits' full names, and the names of those that are not yet given."""
        values, blank = {}, NOTHING
        for name, value in given.items():
            try:
                full, domain = self.model.domain(kind, name)
                if value is None and domain.type is not TraitType.ENTITY:
                    blank |= {full}
                else:
                    values[full] = domain.check(value)
            except (ValueError, AnimatError) as error:
                cause = str(error) if path or isinstance(error, AnimatError) else f"{name}: " + str(error)
                cause += f" {DRAW_HINT}" * (is_dice(value) or is_initializer(value))
                raise Invalid([(path and (*path, "traits", name), cause)]) from None
        return values, blank

    def rule(
        self,
        kind: int,
        specs: tuple[InitializerSpec, ...],
        is_new: bool | None,
        blank: frozenset[str] = NOTHING,
    ) -> Rule:
        """These follow a newcomer's traits' own and, if it `is_new`, its template's. None: it exists."""
        key = kind, is_new, blank, *(spec.text for spec in specs)
        if key not in self._rules:
            rule, template = Rule(), self.model.specs[kind]
            if is_new is not None:
                starts = {name: trait.start for name, trait in template.traits.items() if not trait.settled}
                # A value that is not yet given sets aside its template's fixed one, but not a draw.
                fixed = {name for name in blank if self._is_fixed(kind, name)}
                rule.wanted = frozenset(starts.keys() | fixed)
                for name, start in starts.items():
                    if start and name not in fixed:
                        self._leaf(kind, rule, name, start, False)
            for spec in (*(template.initializer if is_new else ()), *specs):
                self._flatten(kind, rule, spec, False, 0)
            self._remember(key, rule)
        return self._rules[key]

    def after_pick(self, kind: int, rule: Rule, pick: InitializerSpec, option: str) -> Rule:
        if (key := (rule, pick.text, option)) not in self._rules:
            if option not in pick.pick:
                raise AnimatError(f"{pick.into}: {unknown('option', option, pick.pick)}")
            picks = [each for each in rule.picks if each.text != pick.text]
            then = replace(
                rule,
                drawn={**rule.drawn},
                asked={**rule.asked},
                picks=picks,
                stock=[*rule.stock],
                offers=[*rule.offers],
            )
            self._flatten(kind, then, pick.pick[option], False, 0)
            if pick.into:
                self._leaf(kind, then, pick.into, InitializerSpec(fixed=encode(option)), False)
            self._remember(key, then)
        return self._rules[key]

    def _remember(self, key: Any, rule: Rule) -> None:
        if len(self._rules) > MOST_STEPS:
            self._rules.clear()
        self._rules[key] = rule

    def promised(self, kind: int, pick: InitializerSpec) -> frozenset[str]:
        """The traits that get a value or a question, whichever option is picked. This checks each option."""
        if (kind, pick.text) not in self._promised:
            self._nesting += 1
            try:
                if self._nesting > MOST_NESTED:
                    raise AnimatError(f"initializers may be nested {MOST_NESTED} deep")
                outcomes = [self.after_pick(kind, Rule(), pick, option) for option in pick.pick]
                given = [
                    NOTHING.union(
                        each.drawn, each.asked, *(self.promised(kind, inner) for inner in each.picks)
                    )
                    for each in outcomes
                ]
            finally:
                self._nesting -= 1
            self._promised[kind, pick.text] = frozenset.intersection(*given)
        return self._promised[kind, pick.text]

    def _is_fixed(self, kind: int, name: str) -> bool:
        model, template = self.model, self.model.specs[kind]
        if name in template.needs:
            return template.needs[name].value.distribution is Distribution.FIXED
        if name in template.traits and (start := template.traits[name].start):
            return start.fixed is not None and not start.ask
        return all(
            model.starts[kind][at].distribution is Distribution.FIXED for at in model.traits[name].indices
        )

    def _flatten(self, kind: int, rule: Rule, spec: InitializerSpec, asking: bool, depth: int) -> None:
        rule.steps += 1
        if depth > MOST_NESTED or rule.steps > MOST_STEPS:
            raise AnimatError(f"initializers may be nested {MOST_NESTED} deep, and {MOST_STEPS:,} in all")
        if spec.draw or (spec.ask and not spec.is_compound and not spec.use):
            raise AnimatError(
                "this initializer gives one value, so it must be applied to a trait, "
                "as in {traits: {strength: ...}}"
            )
        asking = asking or bool(spec.ask and not (spec.pick or spec.offer))
        for name in spec.use:
            self._flatten(kind, rule, named(name, self._known), asking, depth + 1)
        for name, leaf in spec.traits.items():
            self._leaf(kind, rule, name, leaf, asking)
        if spec.ask and spec.contents and not (spec.pick or spec.offer or spec.traits or spec.use):
            raise AnimatError("a container asks about an `offer`; `contents` are put in without asking")
        rule.stock += spec.contents
        if spec.pick:
            rule.picks.append(_asking(spec) if asking and not spec.ask else spec)
            self._check_question(spec, None)
            # The pick's own values or questions take the place of a question that says nothing else.
            for name in self.promised(kind, spec) & rule.asked.keys():
                if rule.asked[name].is_bare_question:
                    del rule.asked[name]
                    rule.wanted |= {name}
            rule.drawn.pop(spec.into or "", None)
            rule.asked.pop(spec.into or "", None)
        if spec.offer:
            self._check_offer(kind, spec)
            rule.offers.append(spec)

    def _leaf(self, kind: int, rule: Rule, given: str, spec: InitializerSpec, asking: bool) -> None:
        name, domain = self.model.domain(kind, given)
        try:
            spec = self._looked_up(spec)
            spec = _asking(spec) if asking and not spec.ask and spec.fixed is None else spec
            draw = Draw(spec, domain, self.model.label(name))
            if spec.ask:
                self._check_question(spec, domain)
        except (ValueError, Invalid) as error:
            raise AnimatError(f"{name}: {error}") from None
        if spec.is_bare_question and name in rule.asked:
            return
        rule.drawn.pop(name, None)
        rule.asked.pop(name, None)
        if spec.ask:
            rule.asked[name] = spec
        else:
            rule.drawn[name] = draw

    def _looked_up(self, spec: InitializerSpec) -> InitializerSpec:
        """An initializer of one value may `use` another, and add keys such as `ask` to it."""
        for _ in range(MOST_NESTED):
            if not spec.use:
                return spec
            if len(spec.use) > 1:
                raise ValueError("an initializer of one value can use only one other")
            own = {key: value for key, value in spec.as_data.items() if key != "use"}
            if (base := self._known.get(name := spec.use[0])) is None:
                raise ValueError(unknown("initializer", name, self._known) + f" {WORD_HINT}")
            spec = validate(InitializerSpec, base.as_data | own) if own else base
        raise ValueError(f"initializers may be nested {MOST_NESTED} deep")

    def _check_question(self, spec: InitializerSpec, domain: Domain | None) -> None:
        if isinstance(spec.shared, str):
            _ = self.model.templates[spec.shared]
        if spec.default is None:
            return
        if domain is None:
            if not isinstance(spec.default, str) or spec.default not in spec.pick:
                raise AnimatError(f"default: {unknown('option', spec.default, spec.pick)}")
        else:
            value, options = domain.check(spec.default), bind(spec, domain)[1]
            if options and value not in options:
                raise ValueError(f"default: {unknown('option', value, map(str, options))}")

    def _check_offer(self, kind: int, spec: InitializerSpec) -> None:
        model = self.model
        if not model.specs[kind].capacity:
            raise AnimatError(f"{model.templates.order[kind]} has no capacity, so it can't be offered things")
        if isinstance(spec.budget, str) and model.trait(spec.budget).type not in NUMERIC:
            raise AnimatError(f"the budget {spec.budget!r} is not a number")
        if not (wares := list(self.wares(spec))):
            lacking = f"a bulk and {spec.price!r}" if spec.price else "a bulk"
            raise AnimatError(
                f"{EVERYTHING} is each template that has {lacking}, and none does; add `bulk: 1`"
            )
        for name, price in wares:
            if not model.specs[model.templates[name]].bulk:
                raise AnimatError(Message(f"{name} can't be offered: its template has no bulk", owner=name))
            if (
                isinstance(spec.budget, str)
                and model.trait(spec.budget).type is TraitType.WHOLE
                and price % 1
            ):
                raise AnimatError(f"{name} costs {price}, which the whole number {spec.budget!r} can't pay")

    def wares(self, spec: InitializerSpec) -> Iterator[tuple[str, float]]:
        """The templates on offer, each with its price or 0."""
        model, names = self.model, spec.offer
        if isinstance(names, dict):
            yield from names.items()
            return
        price = model.trait(spec.price) if spec.price else None
        if names == EVERYTHING:
            parents = {each.extends for each in model.specs}
            names = [
                name
                for name, kind in model.templates.items()
                if model.specs[kind].bulk and name not in parents and (not price or kind in price.holders)
            ]
        for name in names:
            kind = model.templates[name]
            if price is None:
                yield name, 0
                continue
            start, own = model.starts[kind].get(price.index), model.specs[kind].traits.get(price.name)
            if (
                price.type not in NUMERIC
                or start is None
                or start.distribution is not Distribution.FIXED
                or start.first < 0
                or (own and not own.settled)
            ):
                raise AnimatError(
                    Message(f"{name} needs a fixed number of at least 0 as its {spec.price!r}", owner=name)
                )
            yield name, int(start.first) if start.first.is_integer() else start.first
