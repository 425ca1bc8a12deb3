"""`<ObjectState>` and `<Characteristic>`: what they add to an object, and the rules for each `state`."""

from typing import Any

from animat.core.errors import unknown
from animat.model.data import encode
from animat.scenario.references import RESERVED
from animat.scenario.xml.catalog import Catalog
from animat.scenario.xml.markup import Element, Misplaced, refuse_stray_parts
from animat.scenario.xml.values import EMPTY, read_value

STATES = ("creation", "init", "run")
ATTRIBUTES = ("name", "template", "initializer", "state")
PLACING = frozenset({"position", "facing", "x", "y", "z"})
IDENTITY = ("name", "template", "id")
NUMBERS = frozenset({int, float, bool})


def state_of(element: Element) -> str:
    if (state := element.get("state", "creation")) not in STATES:
        raise Misplaced(element, unknown("state", state, STATES))
    return state


class Draft:
    """An object that is being read."""

    def __init__(self, template: str, known: frozenset[str], who: str | int | None) -> None:
        self.template = template
        self.known = known  # the traits and needs of its templates
        self.who = who
        self.values: dict[str, Any] = {}  # None where it is not yet given
        self.placing: dict[str, Any] = {}
        self.declared: dict[str, tuple[str, str]] = {}  # the type or template of each trait that is new
        self.asked: dict[str, Any] = {}  # initializers, by trait
        self.open: list[str] = []  # the traits that say init, and have no initializer of their own
        self.initializers: list[Any] = []
        self.states: list[str] = []  # the templates of its ObjectState
        self.contents: list[dict[str, Any]] = []
        self.actions: list[Any] = []
        self.waiting: list[Element] = []  # its parts that say init
        self.mind: str | None = None  # if that is not its template's
        self.controlled = False


def begin_object_state(element: Element, draft: Draft, catalog: Catalog, running: bool) -> bool:
    """Take in the attributes of an ObjectState, and say whether it is in the state run."""
    if not (element.keys() or element.text or element.tail):
        return running
    refuse_stray_parts(element, ATTRIBUTES)
    state = state_of(element)
    if state == "init" and running:
        raise Misplaced(element, "it says init, but what holds it says run")
    if state == "run" or running:
        return True
    if template := catalog.template(element, "object_state"):
        if state == "init":
            raise Misplaced(
                element, "in init, characteristics come from sub-elements, so it takes no template"
            )
        draft.states.append(template)
        draft.known |= catalog.traits(template)
    if (initializer := catalog.initializer(element)) is not None:
        draft.initializers.append(initializer)
    draft.waiting += [element] if state == "init" else []
    return False


def read_characteristic(element: Element, draft: Draft, catalog: Catalog, running: bool) -> None:
    """`running` says that what holds it is in the state run, and so it must be too."""
    attributes, name, template = element.keys(), element.get("name"), None
    if not name and not (name := element.get("template")):
        raise Misplaced(element, "a Characteristic needs a name")
    if (parts := len(element)) > 1:
        raise Misplaced(element, "a Characteristic holds one value; put several in a <list>")
    value = read_value(element[0]) if parts else None
    is_plain = attributes == ["name"] or (attributes == ["name", "state"] and element.get("state") == "run")
    if value is None or not is_plain or element.text or element.tail:
        value, template = _check(element, name, value, draft, catalog, running)
    if name in draft.values or (name in draft.placing and name not in draft.known):
        raise Misplaced(element, f"duplicate characteristic {name!r}")
    if name not in draft.known:
        if name in PLACING:
            if value is None:
                raise Misplaced(element, f"{name} needs its value, and takes no initializer")
            draft.placing[name] = value
            return
        if name in IDENTITY:
            raise Misplaced(
                element, f'{name} is an attribute, as in <Object {name}="...">, so no trait has it'
            )
        if name not in RESERVED and "." not in name and template is None:
            draft.declared[name] = "type", str(element[0].tag)
    if template is not None:
        draft.declared[name] = "template", template
    if parts:
        draft.values[name] = value if type(value) in NUMBERS else encode(value)


def _check(
    element: Element, name: str, value: Any, draft: Draft, catalog: Catalog, running: bool
) -> tuple[Any, str | None]:
    """The value and the template of a characteristic that says more than its name and value, or less."""
    refuse_stray_parts(element, ATTRIBUTES)
    state = state_of(element)
    template, initializer = catalog.template(element, "characteristic"), catalog.initializer(element)
    if state == "run" or running:
        if state == "init":
            raise Misplaced(element, "it says init, but what holds it says run")
        if template is not None or initializer is not None:
            raise Misplaced(
                element, "in run, a Characteristic has only its value: no template or initializer"
            )
        if value is None and (not len(element) or element[0].tag not in EMPTY):
            raise Misplaced(element, f"in run, {name!r} needs its value")
        return EMPTY[str(element[0].tag)]() if value is None else value, None
    if state == "init" and value is not None:
        raise Misplaced(element, "in init, the value must be empty, as in <int />")
    if state == "init" and initializer is not None and not catalog.asks(initializer):
        raise Misplaced(element, "in init, the initializer must be an interface one, with `ask`")
    if not len(element) and template is None and name not in draft.known:
        raise Misplaced(element, f"{name!r} needs a template or a typed sub-element, such as <int />")
    if initializer is not None:
        draft.asked[name] = initializer
    elif state == "init":
        draft.open.append(name)
    draft.waiting += [element] if state == "init" else []
    return value, template
