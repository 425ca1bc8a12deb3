"""What a scenario may say of a behavior tree."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from animat.minds.tree.catalog import MOST_ENTRIES, MOST_NODES
from animat.plugins import AnyMind, Invalid, MindSpec, Name, Spec, validate

MOST_CHARACTERS = 4_000_000


class TreeDocument(Spec):
    name: str = Field(max_length=4096, description="What errors call it.")
    text: str = Field(max_length=MOST_CHARACTERS, description="The XML.")


class MindLeaf(Spec):
    mind: MindSpec


def mind_in(holder: Mapping[str, Any]) -> AnyMind:
    """Raises `Invalid`."""
    return validate(MindLeaf, {"mind": holder["mind"]}).mind


def _holders(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict) and node.get("mind") is not None:
        yield node
    elif isinstance(node, dict | list):
        for part in node.values() if isinstance(node, dict) else node:
            yield from _holders(part)


class TreeMind(AnyMind):
    sections = {"subtrees": "subtree", "blackboard": "entry"}
    files = {"file": "document"}
    delegates = True

    type: Literal["tree"]
    root: Any = Field(None, description="Its top node.")
    subtrees: dict[Name, Any] = Field({}, max_length=MOST_NODES, description="Nodes that it uses by name.")
    blackboard: dict[Name, Any] = Field(
        {}, max_length=MOST_ENTRIES, description="Entries, each with its first value or its type."
    )
    file: str | None = Field(None, description="In place of `root`, a BehaviorTree.CPP XML file.")
    document: TreeDocument | None = Field(None, description="That file's contents, once it has been read.")
    mind: MindSpec | None = Field(None, description="The mind that a leaf <Mind/> hands the creature to.")

    @classmethod
    def holders(cls, written: Mapping[str, Any]) -> list[Any]:
        return [written] * ("mind" in written) + [*_holders([written.get("root"), written.get("subtrees")])]

    @classmethod
    def superseded(cls, written: Mapping[str, Any]) -> list[tuple[str, ...]]:
        tops = [("root",), ("file",), ("document",)]
        subtrees = written["subtrees"] if isinstance(written.get("subtrees"), dict) else {}
        paths = [("subtrees", name) for name in subtrees if subtrees[name] is not None]
        return [*paths, *(tops if any(written.get(key) is not None for (key,) in tops) else ())]

    @model_validator(mode="after")
    def _is_one_tree(self) -> Self:
        if (self.root is None) == (self.document is None):
            raise ValueError("a tree needs either the key 'root' or the key 'file'")
        return self.sharing_knowledge(self.inner)

    @cached_property
    def inner(self) -> list[AnyMind]:
        """The minds of its leaves. One that is faulty is reported with its node."""
        found = [self.mind] if self.mind else []
        for holder in _holders([self.root, self.subtrees]):
            with suppress(Invalid):
                found.append(mind_in(holder))
        return [*{repr(mind): mind for mind in found}.values()]

    @property
    def nested(self) -> list[AnyMind]:
        return [each for mind in self.inner for each in (mind, *mind.nested)]

    @property
    def variety(self) -> Hashable:
        return repr(self)

    @property
    def knows(self) -> bool:
        return super().knows or any(mind.knows for mind in self.inner)

    @property
    def has_story(self) -> bool:
        return True
