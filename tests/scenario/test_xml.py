import io
import json
from contextlib import suppress

import pytest

import animat
from animat import AnimatError

SETTING = {
    "world": {"size": [20, 20], "seed": 3},
    "templates": {
        "Score": {"kind": "characteristic", "type": "int", "min": 3, "max": 18},
        "Abilities": {"kind": "object_state", "traits": {"wit": {"template": "Score"}}},
        "Hero": {"kind": "agent", "speed": 1, "traits": {"hp": {"type": "int"}}},
        "Sage": {"object_state": "Abilities"},
        "Torch": {},
        "Pack": {"kind": "container"},
        "Camp": {"kind": "state", "population": {"fire": {"template": "Torch"}}},
    },
    "initializers": {
        "seven": {"fixed": 7},
        "how_many": {"ask": "How many?"},
        "healthy": {"traits": {"hp": 10}},
        "clever": {"traits": {"wit": 15}},
        "lit": {"contents": ["Torch"]},
        "stall": {"ask": "Take what?", "offer": ["Torch"]},
    },
}
HP = '<Characteristic name="hp"><int>4</int></Characteristic>'
NO_HP = '<Characteristic name="hp"><int /></Characteristic>'
ASKED_HP = '<Characteristic name="hp" initializer="how_many"><int /></Characteristic>'
TORCH = '<Object name="torch" template="Torch" />'


@pytest.fixture
def load(tmp_path):
    (tmp_path / "template.json").write_text(json.dumps(SETTING))

    def load(body, state="", **options):
        (tmp_path / "a.xml").write_text(f"<State {state}>\n{body}\n</State>", "utf-8")
        return animat.load(tmp_path / "a.xml", **options)

    return load


def bare(text):
    return animat.load(io.BytesIO(text if isinstance(text, bytes) else text.encode()))


def ann(inside="", attributes="", traits=""):
    return (
        f'<Agent name="Ann" template="Hero" {attributes}><ObjectState {traits}>{inside}</ObjectState></Agent>'
    )


def trait(attributes, value="", name="hp"):
    return f'<Characteristic name="{name}" {attributes}>{value}</Characteristic>'


def box(attributes, inside=""):
    return f'<Container name="box" {attributes}>{inside}</Container>'


def facts(world):
    """What the rules below have a say in."""
    found = {"asked": [each.id for each in world.questions], "count": world.count(), "state": world.state}
    for name in ("hp", "wit"):
        with suppress(AnimatError):
            found[name] = world["Ann"].get(name)
    return found


# For each rule: what keeps to it and what comes of that, then what breaks it and the complaint.
RULES = {
    "an initializer or a sub-element gives the value": (
        (ann(trait('initializer="seven"')), {"hp": 7}),
        (ann(NO_HP), "hp"),
    ),
    "state is worked out, and checked if given": (
        (ann(ASKED_HP, 'state="init"'), {"state": "init"}),
        (ann(HP, 'state="init"'), "init"),
    ),
    "a characteristic in creation has a template or a sub-element": (
        (ann(HP + trait('template="Score" initializer="seven"', name="wit")), {"wit": 7}),
        (ann(HP + trait('initializer="seven"', name="wit")), "needs a template or a typed sub-element"),
    ),
    "a characteristic keeps to its template": (
        (ann(HP + trait('template="Score"', "<int>18</int>", "wit")), {"wit": 18}),
        (ann(HP + trait('template="Score"', "<int>19</int>", "wit")), "at most 18"),
    ),
    "a characteristic in init has an interface initializer": (
        (ann(trait('state="init" initializer="how_many"')), {"asked": ["Ann.hp"]}),
        (ann(trait('state="init" initializer="seven"')), "must be an interface one"),
    ),
    "a characteristic in init has no value": (
        (ann(trait('state="init" initializer="how_many"', "<int />")), {"asked": ["Ann.hp"]}),
        (ann(trait('state="init" initializer="how_many"', "<int>1</int>")), "must be empty"),
    ),
    "a characteristic in init has a question": (
        (
            ann(trait('state="init"', "<int/>"), traits="initializer='{traits: {hp: how_many}}'"),
            {"state": "init"},
        ),
        (ann(trait('state="init"', "<int/>"), traits='initializer="healthy"'), "has no open question"),
    ),
    "a characteristic in run has no template": (
        (ann(trait('state="run"', "<int>2</int>")), {"hp": 2}),
        (ann(trait('state="run" template="Score"', "<int>5</int>")), "no template or initializer"),
    ),
    "a characteristic in run has no initializer": (
        (ann(trait('state="run"', "<int>2</int>")), {"state": "run"}),
        (ann(trait('state="run" initializer="seven"', "<int>5</int>")), "no template or initializer"),
    ),
    "a characteristic in run has a value": (
        (ann(trait('state="run"', "<int>0</int>")), {"hp": 0}),
        (ann(trait('state="run"', "<int />")), "needs its value"),
    ),
    "an object state's template needs an initializer": (
        (ann(HP, traits='template="Abilities" initializer="clever"'), {"hp": 4, "wit": 15}),
        (ann(HP, traits='template="Abilities"'), "wit"),
    ),
    "an object state's initializer covers template and sub-elements": (
        (
            ann(NO_HP, 'initializer="healthy"', 'template="Abilities" initializer="clever"'),
            {"hp": 10, "wit": 15},
        ),
        (ann(NO_HP, traits='template="Abilities" initializer="clever"'), "hp"),
    ),
    "an object state in init is made of its sub-elements": (
        (ann(ASKED_HP, traits='state="init"'), {"asked": ["Ann.hp"]}),
        (ann(ASKED_HP, traits='state="init" template="Abilities"'), "takes no template"),
    ),
    "an object state in init waits": (
        (ann(NO_HP, traits="state='init' initializer='{traits: {hp: how_many}}'"), {"asked": ["Ann.hp"]}),
        (ann(HP, traits='state="init"'), "has no open question"),
    ),
    "an object state in run passes over template and initializer": (
        (ann(HP, traits='state="run" template="Abilities" initializer="clever"'), {"hp": 4, "wit": None}),
        (ann(NO_HP, traits='state="run" initializer="healthy"'), "needs its value"),
    ),
    "an object merges template and sub-elements": (
        (ann(trait("", "<int>9</int>", "wit"), 'initializer="healthy"'), {"hp": 10, "wit": 9}),
        (ann(trait("", "<int />", "wit"), 'initializer="healthy"'), "wit"),
    ),
    "an initializer never overwrites": (
        (ann(HP, 'initializer="healthy"'), {"hp": 4}),
        (ann(HP + HP), "duplicate characteristic 'hp'"),
    ),
    "an object with no sub-element needs a template": (
        ('<Agent name="Ann" template="Hero" initializer="healthy" />', {"hp": 10}),
        ('<Agent name="Ann" initializer="healthy" />', "needs a template or sub-elements"),
    ),
    "an object with no sub-element needs an initializer for what its template leaves open": (
        (TORCH, {"count": 1}),
        ('<Agent name="Ann" template="Hero" />', "hp"),
    ),
    "an object in run is as written": (
        (ann(HP, 'state="run" initializer="lit"'), {"hp": 4, "count": 1}),
        (ann("", 'state="run" initializer="healthy"'), "hp"),
    ),
    "an object in init is as written": (
        (ann(ASKED_HP, 'state="init" initializer="lit"'), {"asked": ["Ann.hp"], "count": 1}),
        (ann(ASKED_HP, 'state="run"'), "in run"),
    ),
    "an intention needs a running agent": (
        (
            ann(HP).replace("</Agent>", '<Intention template="EmptyIntentionTemplate"/></Agent>'),
            {"state": "run"},
        ),
        (ann(ASKED_HP).replace("</Agent>", "<Intention /></Agent>"), "this one has open questions"),
    ),
    "an intention needs an agent": (
        ('<Agent template="Torch" state="run"><Intention /></Agent>', {"count": 1}),
        ('<Object template="Torch" state="run"><Intention /></Object>', "only on an Agent"),
    ),
    "a container in creation holds objects or none": (
        (box("", TORCH) + '<Container name="empty" />', {"count": 3, "state": "run"}),
        (box("", "<int>3</int>"), "unknown element 'int'"),
    ),
    "a container in init has an initializer": (
        (box('state="init" initializer="stall"'), {"asked": ["box.contents"]}),
        (box('state="init"'), "needs an interface initializer"),
    ),
    "a container in init has an interface initializer": (
        (box('initializer="lit"'), {"count": 2, "state": "run"}),
        (box('state="init" initializer="lit"'), "needs an interface initializer"),
    ),
    "a container in run has no template": (
        (box('state="run"', TORCH), {"count": 2}),
        (box('state="run" template="Pack"'), "no template or initializer"),
    ),
    "a container in run has no initializer": (
        (box('template="Pack" initializer="stall"'), {"state": "init"}),
        (box('state="run" initializer="stall"'), "no template or initializer"),
    ),
}


@pytest.mark.parametrize("rule", RULES)
def test_what_keeps_to_a_rule_is_accepted(load, rule):
    body, expected = RULES[rule][0]
    found = facts(load(body))
    assert {key: found.get(key) for key in expected} == expected


@pytest.mark.parametrize("rule", RULES)
def test_what_breaks_a_rule_is_refused_at_its_line(load, rule):
    body, complaint = RULES[rule][1]
    with pytest.raises(AnimatError) as raised:
        load(body)
    (finding,) = raised.value.findings
    assert finding.file.endswith("a.xml") and finding.line == 2 and complaint in finding.cause


@pytest.mark.parametrize("traits", [{}, {"hp": 3}, {"hp": "3D6"}, {"hp": {"type": "int", "max": 9}}])
def test_a_characteristic_in_init_asks_without_an_initializer(traits):
    setting = json.dumps({"templates": {"Hero": {"traits": traits}}})
    waiting = trait('state="init"', "<int />")
    world = bare(f"<State><Scenario>{setting}</Scenario>{ann(waiting)}</State>")
    assert [(each.id, each.kind) for each in world.questions] == [("Ann.hp", "value")]
    world.answer("Ann.hp", 7)
    assert (world.state, world["Ann"].get("hp")) == ("run", 7)


def test_a_characteristic_in_init_keeps_its_templates_question_and_type():
    traits = {"job": {"ask": "Which?", "choice": ["cook", "spy"]}, "friend": {"type": "entity"}}
    setting = json.dumps({"templates": {"Hero": {"traits": traits}}})
    waiting = "".join(trait('state="init"', "<str />", name) for name in traits)
    friend, job = bare(f"<State><Scenario>{setting}</Scenario>{ann(waiting)}</State>").questions
    assert (friend.type, job.prompt, job.options) == ("entity", "Which?", ["cook", "spy"])


def test_an_agent_acts_on_its_intention_with_no_state_written():
    place = "<list><item><int>3</int></item><item><int>1</int></item></list>"
    inside = (
        trait("", "<int>1</int>", "speed")
        + f'<Intention name="go_to">{trait("", place, "place")}</Intention>'
    )
    world = bare(f'<State><Agent name="a" controller="external" at="1 1">{inside}</Agent></State>')
    world.step(2)
    assert world["a"].position == (3, 1, 0)


def test_every_agent_element_is_in_the_agent_order():
    setting = json.dumps({"templates": {"Smith": {"speed": 1}, "Anvil": {}}})
    body = f'<Agent name="a" template="Smith" /><Object template="Anvil" /><Agent name="b">{HP}</Agent>'
    world = bare(f'<State template="SystemStateTemplate"><Scenario>{setting}</Scenario>{body}</State>')
    assert world["system"].get("AgentOrder") == ["a", "b"]


def test_a_state_templates_objects_come_first(load):
    assert [each.name for each in load(TORCH, 'template="Camp"')] == ["fire", "torch"]
    with pytest.raises(AnimatError, match=r"a\.xml:2: .*'fire' is taken"):
        load(TORCH.replace("torch", "fire"), 'template="Camp"')
    with pytest.raises(AnimatError, match=r"a\.xml:1: .*did you mean 'Camp'"):
        load(TORCH, 'template="Campp"')


def test_the_state_of_the_whole_is_checked(load):
    assert load(ann(ASKED_HP), 'state="init"').state == "init"
    with pytest.raises(AnimatError, match="it says run, but it has open questions"):
        load(ann(ASKED_HP), 'state="run"')
    with pytest.raises(AnimatError, match="it says init, but it has no open question"):
        load(ann(HP), 'state="init"')


def test_code_json_yaml_and_xml_give_one_digest(load, tmp_path):
    place = "<list><item><int>3</int></item><item><float>4.5</float></item></list>"
    numbers = trait("", "<float>2</float>", "reach") + trait("", "<int>50</int>", "lifespan")
    xml = load(ann(HP + trait("", place, "position") + numbers) + TORCH)
    entry = {"template": "Hero", "at": [3, 4.5], "traits": {"lifespan": 50, "hp": 4, "reach": 2}}
    population = {"Ann": entry, "torch": {"template": "Torch"}}
    (tmp_path / "b.json").write_text(json.dumps({"population": population}))
    (tmp_path / "b.yaml").write_text(f"population: {population}")
    coded = animat.load(SETTING)
    coded.spawn("Hero", (3, 4.5), name="Ann", reach=2, lifespan=50, hp=4)
    coded.spawn("Torch", name="torch")
    others = [coded, animat.load(tmp_path / "b.json"), animat.load(tmp_path / "b.yaml")]
    assert [each.digest() for each in others] == [xml.digest()] * 3


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("<int> -3 </int>", -3),
        ("<float>1e-4</float>", 1e-4),
        ("<bool>False</bool>", False),
        ("<str>$gold &amp; é</str>", "$gold & é"),
        ("<str>nobody</str>", "nobody"),
        ("<str> </str>", " "),
        ("<list><item><int>1</int></item><item><int>2</int></item></list>", [1, 2]),
        ("<list><item><list/></item><item><str/></item></list>", [[], ""]),
        ("<set><item><str>b</str></item><item><int>1</int></item></set>", {1, "b"}),
        (
            '<dict><item key="a"><bool>1</bool></item><item><int>2</int><str>b</str></item></dict>',
            {"a": True, 2: "b"},
        ),
    ],
)
def test_values_in_a_bare_state(value, expected):
    world = bare(
        f'<State><Object name="it"><ObjectState>{trait("", value, "v")}</ObjectState></Object></State>'
    )
    assert world["it"].get("v") == expected and type(world["it"].get("v")) is type(expected)
    assert world.size == (100, 100) and world.count("Object") == 1
    world.step()


def test_a_bare_world_is_as_large_as_its_places_need():
    world = bare(f'<State><Agent at="250.5, 3">{HP}</Agent><Agent>{HP}</Agent></State>')
    assert world.size == (251, 100) and world.count("Agent") == 2


def test_containers_within_an_agent(load):
    inside = f'<Container><Object template="Torch"/></Container><Container name="bag">{TORCH}</Container>'
    world = load(ann(HP + inside))
    assert [each.name for each in world["Ann"].contents] == ["Torch#2", "Ann.bag"]
    assert [each.name for each in world["Ann.bag"].contents] == ["torch"]


def test_a_controller_replaces_the_mind(load):
    world = load(ann(HP, 'controller="wander" at="9 9"'))
    world.step(3)
    assert world.count("Hero") == 1 and world["Ann"].position[:2] != (9, 9)


def test_all_errors_come_at_once_each_with_its_line(load):
    lines = {
        '<Objet template="Torch"/>': "did you mean 'Object'",
        '<Object tempalte="Torch"/>': "did you mean 'template'",
        '<Object template="Torhc"/>': "did you mean 'Torch'",
        '<Object template="Score"/>': "of the kind characteristic",
        '<Object template="Torch" initializer="sevn"/>': "did you mean 'seven'",
        '<Object template="Torch" state="done"/>': "unknown state",
        '<Object template="Torch" controller="wander"/>': "unknown attribute 'controller'",
        '<Object template="Torch" at="99 1"/>': "outside the world",
        f"<Object>{trait('', '<int>3.5</int>')}</Object>": "expected a whole number",
        f"<Object>{trait('', '3')}</Object>": "stray text '3'",
        f"<Object>{trait('', '<int>1</int><int>2</int>')}</Object>": "holds one value",
        f"<Object>{trait('', '<list><int>1</int></list>')}</Object>": "unknown element 'int'",
        f"<Object>{trait('', '<int>' + '9' * 5000 + '</int>')}</Object>": "expected a whole number",
        ann(
            trait("", "<int>2</int>", "speed") + trait("", "<str>far</str>", "reach") + HP
        ): "expected a number",
        ann(trait("", "<int>many</int>")).replace("Ann", "Bob"): "expected a whole number",
        TORCH + TORCH: "duplicate name 'torch'",
        "<Scenario>tick: 5</Scenario>": "did you mean 'ticks'",
    }
    with pytest.raises(AnimatError) as raised:
        load("\n".join(lines))
    assert [each.line for each in raised.value.findings] == list(range(2, len(lines) + 2))
    for finding, cause in zip(raised.value.findings, lines.values(), strict=True):
        assert cause in finding.cause and finding.path


def test_lines_are_right_far_down_a_file(load):
    with pytest.raises(AnimatError, match=r"a\.xml:70003: Agent\[Ann\]/ObjectState/Characteristic\[hp\]"):
        load("\n" * 70_000 + ann("\n" + trait("", "<str>many</str>")))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_files_as_they_are_saved(tmp_path, encoding):
    declared = encoding.removesuffix("-sig").replace("latin-1", "iso-8859-1")
    text = f'<?xml version="1.0" encoding="{declared}"?>\r\n'
    text += f'<!-- hi --><State>\r\n<Object name="Åsa">{HP}</Object></State>'
    (tmp_path / "gård.XML").write_bytes(text.encode(encoding))
    assert animat.load(tmp_path / "gård.XML")["Åsa"].get("hp") == 4


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "secret").write_text("swordfish")
    (tmp_path / "a.dtd").write_text('<!ENTITY x "swordfish">')
    body = f"<State><Object>{trait('', '<str>&x;</str>')}</Object></State>"
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    for doctype in [
        '[<!ENTITY x "swordfish">]',
        f'[<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]',
        f'SYSTEM "{(tmp_path / "a.dtd").as_uri()}"',
        f'[<!ENTITY e0 "ha">{laughs}<!ENTITY x "&e12;">]',
    ]:
        with pytest.raises(AnimatError, match="entit") as raised:
            bare(f"<!DOCTYPE State {doctype}>{body}")
        assert "swordfish" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<State>\n<Object>\n</State>", "file:3: it is not well-formed"),
        ("<World/>", "expected <State>"),
        ("<State>" + "<Container>" * 100 + "</Container>" * 100 + "</State>", "nested"),
        ("<State>" + "<a>" * 5000, "nested more than"),
        ("<State>" + "<" * 16_000_000, "16,000,000 tags"),
    ],
    ids=lambda each: each[:20],
)
def test_files_that_are_no_state(text, message):
    with pytest.raises(AnimatError, match=message):
        bare(text)


def test_yaml_can_include_xml_and_overrides_reach_it(tmp_path):
    (tmp_path / "cast.xml").write_text(f"<State>{ann(HP)}</State>")
    (tmp_path / "a.yaml").write_text(json.dumps(SETTING | {"include": "cast.xml"}))
    world = animat.load(tmp_path / "a.yaml", overrides={"population.Ann.traits.hp": 6})
    assert (world.size, world["Ann"].template, world["Ann"].get("hp")) == ((20, 20), "Hero", 6)


def test_an_int_on_one_object_never_retypes_the_number_of_another(load):
    cat = "<Scenario>templates: {Cat: {traits: {fat: 1}}}</Scenario>"
    with pytest.raises(AnimatError, match=r"a\.xml:3: .*a whole number here, but a number in .* Cat"):
        load(f"{cat}\n<Object>{trait('', '<int>3</int>', 'fat')}</Object>")


def test_a_faulty_characteristic_hides_nothing_of_another_object(load):
    with pytest.raises(AnimatError) as raised:
        load(ann(trait("", "<int>many</int>")) + "\n" + ann(trait("", "<int/>")).replace("Ann", "Bob"))
    assert [each.line for each in raised.value.findings] == [2, 3]
