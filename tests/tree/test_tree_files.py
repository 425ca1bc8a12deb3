"""BehaviorTree.CPP's XML, and mistakes in any form of a tree."""

import inspect

import pytest
from lxml import etree
from tree_worlds import LEAVES, alone, bot, history, refusal

import animat
from animat import Vec, tree

# As Groot2 saves it: every port is there, set or not.
GROOT = """<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <BehaviorTree ID="Errand">
    <Timeout msec="500">
      <Action ID="Walk" spot="{goal}" _description="Go there"/>
    </Timeout>
  </BehaviorTree>
  <BehaviorTree ID="Main">
    <Sequence name="rounds">
      <SetBlackboard value="12;10" output_key="post"/>
      <SubTree ID="Errand" goal="{post}" _autoremap="false"/>
      <Sleep msec="50"/>
      <SubTree ID="Errand"/>
      <Inverter><See of="Fox" within="" into=""/></Inverter>
      <KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure>
    </Sequence>
  </BehaviorTree>
  <!-- Description of Node Models (used by Groot) -->
  <TreeNodesModel>
    <SubTree ID="Errand" editable="true"><input_port name="goal" default="12;13"/></SubTree>
    <SubTree ID="Main"><inout_port name="lives" type="int" default="3"/></SubTree>
  </TreeNodesModel>
</root>
"""


@pytest.fixture
def from_xml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text):
        (tmp_path / "t.xml").write_bytes(text.encode())
        return alone(bot(file="t.xml"))

    return load


@pytest.mark.parametrize("text", [GROOT, "\ufeff\n" + GROOT.replace("\n", "\r\n")])
def test_a_file_from_groot_runs_and_is_written_back(from_xml, text):
    world = from_xml(text)
    places = history(world, 10, lambda why: why.position)
    assert places[1:] == [*[Vec(12, 10)] * 4, Vec(12, 11), Vec(12, 12), *[Vec(12, 13)] * 3]
    assert world.why("A").blackboard == {"lives": 3, "post": Vec(12, 10)}
    written = tree.Tree.from_xml("t.xml", behaviors=LEAVES).to_xml()
    assert history(from_xml(written), 10, lambda why: why.position) == places
    assert tree.Tree.from_xml("t.xml", behaviors=LEAVES).to_xml() == written


def test_the_model_describes_every_node_that_groot_lacks():
    root = tree.selector(
        tree.cooldown(2, tree.leaf(LEAVES[2], spot=Vec(1, 2))), tree.retry(3, tree.fail), "wander"
    )
    written = etree.fromstring(tree.Tree("t", root).to_xml().encode())
    assert {it.get("ID"): it.tag for it in written.find("TreeNodesModel")} == {
        "Cooldown": "Decorator",
        "walk": "Action",
        "wander": "Action",
    }
    assert [dict(it.attrib) for it in written.iter("Cooldown", "walk", "RetryUntilSuccessful")] == [
        {"msec": "2000"},
        {"spot": "1;2;0"},
        {"num_attempts": "3"},
    ]


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("<Sleep", "<Slep", "t.xml:12: unknown node 'Slep'; did you mean 'Sleep'?"),
        ('<Sleep msec="50"/>', '<Script code="a:=1"/>', "t.xml:12: <Script> is a script"),
        ("<Sleep", '<Sleep _skipIf="a"', "t.xml:12: _skipIf is a script"),
        ('<Action ID="Walk" spot="{goal}"', '<SubTree ID="Main"', "t.xml:5: a tree can't contain itself"),
        ('goal="{post}"', 'goal="{post}" gaol="1"', "t.xml:11: unknown port of Errand 'gaol'"),
        (
            'within=""',
            'within="{post}"',
            "t.xml:14: the port `within` of see: it takes a number, but post is a vector",
        ),
        (
            'into=""',
            'into="{lives}"',
            "t.xml:14: the port `into` of see: it writes an entity, but lives holds",
        ),
        ("<AlwaysSuccess/>", "", "t.xml:15: repeat takes one child, and has 0"),
        ("</Sequence>", "", "t.xml:17: it is not well-formed XML"),
        ('format="4"', 'format="3"', "t.xml:2: it has format 3"),
        ("<!-- D", '<include path="x.xml"/><!-- D', "t.xml:18: <include> is not followed"),
        ("<root", '<!DOCTYPE root [<!ENTITY a "b">]><root', "entities are never expanded"),
        (
            "<AlwaysSuccess/>",
            "<Inverter>" * 70 + "<Idle/>" + "</Inverter>" * 70,
            "t.xml:15: a tree may be at most 64",
        ),
        (
            '<Sleep msec="50"/>',
            "<Idle/>" * 1024,
            "t.xml:12: with its subtrees, a tree may have at most 1,024",
        ),
        ("<AlwaysSuccess/>", "<Mind/>", "t.xml:15: say which mind"),
    ],
    ids=range(15),
)
def test_mistakes_in_xml_have_their_line(from_xml, old, new, error):
    text = GROOT.replace(old, new).replace('BTCPP_format="4"', 'BTCPP_format="4" main_tree_to_execute="Main"')
    assert error in refusal(from_xml, text)


SCENARIO = """world: {size: [9, 9]}
templates:
  Bot:
    speed: 1
    traits: {hp: 1}
    mind:
      type: tree
      subtrees:
        loop: {repeat: loop}
      root:
        selector:
          - wander
          - NODE
"""


@pytest.mark.parametrize(
    ("node", "line", "cause"),
    [
        ("wandre", 13, "unknown node 'wandre'; did you mean 'wander'?"),
        ("loop", 9, "a tree can't contain itself: loop contains loop"),
        ("go_to: hp", 13, "it takes a vector or an entity, but hp is a number"),
        ("hpp < 3", 13, "unknown name 'hpp'; did you mean 'hp'?"),
        ("hp + 1 < 3", 13, "must compare one name with one value"),
        ("{see: Bot, withn: 3}", 13, "did you mean 'within'?"),
        ("see: Bat", 13, "unknown template 'Bat'"),
        ("{see: Bot, flee: Bot}", 13, "each needs its own item"),
        ("timeout: 2", 13, "timeout takes one child"),
        ("wait", 13, "needs either `seconds` or `ticks`"),
        ("set: {hp: 3}", 13, "hp is not on the blackboard"),
        ("utility: [idle]", 13, "needs a score"),
        ("{parallel: [idle], success: 2}", 13, "from 1 to 1"),
        ("mind: {type: deliberative, belifs: []}", 13, "did you mean 'beliefs'?"),
        ("7", 13, "expected a node"),
    ],
)
def test_mistakes_in_a_scenario_have_their_line(tmp_path, node, line, cause):
    (file := tmp_path / "s.yaml").write_text(SCENARIO.replace("NODE", node))
    first = refusal(animat.load, file).splitlines()[0]
    assert first.startswith(f"{file}:{line}: ") and cause in first


def test_a_mistake_in_python_has_the_line_that_built_it():
    line, wrong = inspect.currentframe().f_lineno, tree.follow([1, 2])
    error = refusal(alone, bot() | {"mind": "t"}, behaviors=[tree.Tree("t", tree.sequence(wrong))])
    assert f"test_tree_files.py:{line}: the port `target` of follow: it takes an entity" in error


def test_subtrees_that_double_are_refused_before_they_expand():
    subtrees = {f"s{n}": [f"s{n + 1}"] * 2 for n in range(25)} | {"s25": "idle"}
    assert "at most 1,024 nodes" in refusal(alone, bot("s0", subtrees=subtrees))


def test_mermaid():
    root = tree.when("hp < 3", tree.go_to("home", name='"run"'))
    assert tree.Tree("t", root).mermaid().splitlines() == [
        "flowchart TD",
        '  n0["when"]',
        '  n0 --> n1(["hp #60; 3"])',
        '  n0 --> n2("#34;run#34; (go_to home)")',
    ]
