"""Gathers everything that is wrong with a scenario, over all the passes that read it.

A pass stops at what an earlier one would have refused. So the faulty parts are cut out of the tree and the
passes run again, leaving out the complaints that only follow from a cut.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from animat.core.errors import AnimatError, Fault, Message, unknown
from animat.model.problems import Invalid, Path
from animat.registry import absences
from animat.scenario.document import Finding, Map, Origin, ScenarioError, origin_of

T = TypeVar("T")

MOST_REPORTED = 100
MOST_ROUNDS = 12
# These use the names that others define, and define none but those of entities.
USERS = ("population", "timeline", "phases", "measure", "stop", "turns", "play")


def no_value(key: str, inherited: Iterable[str]) -> str:
    """The complaint about a null that has nothing to remove."""
    guess = unknown("key", key, inherited).guess
    fix = f"did you mean {guess!r}?" if guess else "give it one (an empty one is {}), or delete it"
    return f"it has no value, and null only removes a key that is inherited; {fix}"


class Report:
    def __init__(self) -> None:
        self.findings: list[Finding] = []
        # False once so much is missing that creating the world would only raise false alarms.
        self.whole = True
        # The templates that lack a parent or a part, so that what their members lack is not reported.
        self.incomplete: set[str] = set()
        self._blamed: set[Origin] = set()
        # The names that cut parts may have defined, each with the templates that lost it, or None for any.
        self._undefined = defaultdict[str, set[str | None]](set)
        self._ungiven: set[str] = set()  # the traits that cut initializers may have given a value
        self._left_out: set[tuple[Any, ...]] = set()  # the places of parts that never reached the tree

    def add(self, origin: Origin, cause: str) -> None:
        self._blame(origin)
        if Message.of(cause).fault in (Fault.UNKNOWN_KEY, Fault.UNDEFINED):
            cause += absences()
        self.note(origin.finding(cause))

    def _blame(self, origin: Origin) -> None:
        self._blamed.update(Origin(origin.source, origin.path[:n]) for n in range(len(origin.path) + 1))

    def note(self, finding: Finding) -> None:
        self.findings.append(finding)
        if len(self.findings) > MOST_REPORTED and len(set(self.findings)) > MOST_REPORTED:
            raise self.error()

    def excuse(self, names: Iterable[str], part: Finding | None = None) -> None:
        """These were named in a part that is left out, so references to them are not reported."""
        for name in names:
            self._undefined[name].add(None)
        self._left_out.update([part[:3]] if part else ())

    def error(self) -> ScenarioError:
        """All that was found, file by file and line by line. What heirs inherit is told once."""
        unique = list(dict.fromkeys(self.findings))
        files = {file: rank for rank, file in enumerate(dict.fromkeys(each.file for each in unique))}
        ordered = sorted(unique[:MOST_REPORTED], key=lambda each: (files[each.file], each.line or 0))
        if len(unique) > MOST_REPORTED:
            ordered.append(Finding(unique[-1].file, None, "", f"stopped after {MOST_REPORTED} errors"))
        return ScenarioError(ordered)

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """A `ScenarioError` within this is raised together with all that was found before it."""
        try:
            yield
        except ScenarioError as error:
            self.findings += error.findings
            raise self.error() from None

    def attempt(self, tree: Map, passes: Callable[[], T]) -> T:
        """The result of the passes over a tree, if nothing has been found wrong."""
        for _ in range(MOST_ROUNDS):
            try:
                result = passes()
            except Invalid as invalid:
                if self._note(tree, invalid):
                    continue
            except ScenarioError as error:
                self.findings += error.findings
            except AnimatError:
                if not self.findings:
                    raise
            else:
                if not self.findings:
                    return result
            break
        raise self.error()

    def _note(self, tree: Map, invalid: Invalid) -> bool:
        """Record the problems and cut them out. False if that changed nothing."""
        before = len(self.findings)
        located = [(origin_of(tree, path), _cause(tree, path, cause)) for path, cause in invalid.problems]
        for origin, cause in [each for each in located if not self._follows(tree, *each)]:
            self.add(origin, cause)
        cuts = []
        for (path, cause), (origin, _) in zip(invalid.problems, located, strict=True):
            self._blame(origin)
            if cut := _holder(tree, path):
                cuts.append(cut)
                self._miss(path, cause, *cut)
        for node, step in cuts:
            if isinstance(node, dict):
                node.pop(step, None)
            else:
                node[step] = None
        for node in {id(node): node for node, _ in cuts if isinstance(node, list)}.values():
            node[:] = [item for item in node if item is not None]
        return bool(cuts) or len(self.findings) > before

    def _miss(self, path: Path, cause: Message, holder: Any, step: Any) -> None:
        """Remember what may be missed once a part is cut."""
        part, misspelled = {step: holder[step]}, cause.fault is Fault.UNKNOWN_KEY
        words = set(_words(part))
        if not misspelled and isinstance(cause.name, str) and cause.name != step:
            words.discard(cause.name)
        if misspelled or not {"initializer", "initializers"}.isdisjoint(path):
            self._ungiven |= words
        if path[0] in USERS and len(path) > 1 and not misspelled:
            words = {*_entity_names(part), *([step] if path == ("population", step) else ())}
        for word in words:
            self._undefined[word].add(str(path[1]) if path[0] == "templates" and len(path) > 2 else None)

    def _follows(self, tree: Map, origin: Origin, cause: Message) -> bool:
        """Whether a problem is only the consequence of an earlier one."""
        if origin in self._blamed:
            return True
        if cause.fault is Fault.NO_VALUE:
            return cause.name in self._ungiven or origin.finding(cause)[:3] in self._left_out
        losers = (
            self._undefined.get(str(cause.name), ())
            if cause.fault in (Fault.UNDEFINED, Fault.LACKING)
            else ()
        )
        if cause.fault is Fault.LACKING and cause.owner in tree.get("templates", ()):
            return None in losers or cause.owner in losers
        return bool(losers)


def _cause(tree: Map, path: Path, cause: Message) -> Message:
    """Validation sees a null only as a value of the wrong type."""
    node, key = _holder(tree, path) or ({}, "")
    if isinstance(node, Map) and node[key] is None and cause.fault is Fault.BAD_VALUE:
        return Message(no_value(key, (name for name in node if node[name] is not None)))
    return cause


def _holder(tree: Map, path: Path) -> tuple[Any, Any] | None:
    """The innermost mapping or list of mappings on a path, and the step that the path takes from it."""
    node: Any = tree
    found: tuple[Any, Any] | None = None
    for step in path:
        if isinstance(node, dict) and step in node:
            found = node, step
        elif isinstance(node, list) and isinstance(step, int) and step < len(node):
            found = (node, step) if isinstance(node[step], dict) else found
        else:
            break
        node = node[step]
    return found


def _words(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict | list):
        for part in [*node, *node.values()] if isinstance(node, dict) else node:
            yield from _words(part)


def _entity_names(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        yield from _words(node.get("name"))
    for part in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _entity_names(part)
