"""From a tree's spec to its blueprint, or to what is wrong with it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from animat.minds.tree.blueprint import Blueprint
from animat.minds.tree.catalog import NodeKinds
from animat.minds.tree.expansion import BoundNode
from animat.minds.tree.functions import kinds_with
from animat.minds.tree.spec import TreeMind, mind_in
from animat.minds.tree.state import NodeOp
from animat.minds.tree.syntax import NodeReader, TreeFault, WrittenTree
from animat.plugins import AnyMind, Behavior, Invalid


def written_tree(spec: TreeMind, kinds: NodeKinds) -> WrittenTree:
    """The scenario's subtrees and blackboard lie over those of a file."""
    tree = None
    if spec.document:  # a frozen game has lxml only if it uses XML
        from animat.minds.tree.xml_reading import XmlTreeReader

        tree = XmlTreeReader(spec.document.name, kinds).read(spec.document.text)
    reader = NodeReader(kinds, {**(tree.subtrees if tree else {}), **spec.subtrees})
    tree = tree or WrittenTree(reader.read(spec.root, ("root",)), {})
    tree.subtrees |= {name: reader.read(node, ("subtrees", name)) for name, node in spec.subtrees.items()}
    tree.blackboard |= spec.blackboard
    return tree


def templates_with(spec: TreeMind, model: Any) -> list[int]:
    variety = spec.variety
    trees = (template.mind_of(TreeMind) for template in model.specs)
    return [kind for kind, tree in enumerate(trees) if tree and tree.variety == variety]


def blueprint_of(spec: TreeMind, model: Any, known: Mapping[str, Behavior]) -> Blueprint:
    """A parent template may leave it to its heirs to have the traits that the tree reads."""
    kinds, parents = kinds_with(known), {template.extends for template in model.specs}
    heirs = [kind for kind in templates_with(spec, model) if model.templates.order[kind] not in parents]
    return Blueprint(written_tree(spec, kinds), kinds, model, heirs)


def mind_of_leaf(node: BoundNode, spec: TreeMind) -> AnyMind:
    if node.written.values:
        try:
            return mind_in(node.written.values)
        except Invalid as invalid:
            raise TreeFault(node.written.where, str(invalid)) from None
    if spec.mind is None:
        raise TreeFault(node.written.where, "say which mind, with the key `mind` in the scenario's tree")
    return spec.mind


def problems(spec: TreeMind, model: Any, known: Mapping[str, Behavior]) -> Iterator[tuple[Any, str]]:
    try:
        leaves = [node for node in blueprint_of(spec, model, known).nodes if node.op is NodeOp.MIND]
        for node in leaves:
            if (mind := mind_of_leaf(node, spec)).type == "tree" or any(map(_is_tree, mind.nested)):
                raise TreeFault(node.written.where, "a creature can have one tree; put this under `subtrees`")
    except TreeFault as fault:
        at_line = ("document" if spec.document else "root",), f"{fault.where}: " + fault.cause
        yield at_line if isinstance(fault.where, str) else (fault.where, fault.cause)
        return
    if spec.mind and all(node.written.values for node in leaves):
        yield ("mind",), "no leaf hands the creature to this mind"
    for type, count in Counter(mind.type for mind in spec.nested).items():
        if count > 1 and type != "behavior":
            yield (), f"a creature can have one {type} mind, so its leaves must all name the same"


def _is_tree(mind: AnyMind) -> bool:
    return isinstance(mind, TreeMind)
