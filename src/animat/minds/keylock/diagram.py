"""A design as text: in shorthand, and as a Mermaid flowchart."""

from collections.abc import Iterator

from animat.minds.keylock.spec import Executable, KeyLockMind

SHAPES = {"sensor": '(["{}"])', "router": '{{{{"{}"}}}}', "action": '["{}"]', "goal": '[["{}"]]'}


def _wanted(each: Executable) -> list[str]:
    return list(dict.fromkeys(leaf.key for leaf, wanted in each.leaves if wanted))


def shorthand(spec: KeyLockMind) -> str:
    """A line for each executable: `{Sensor} --> Key --> |Lock| --> {Action}`."""
    lines, executables = [], spec.executables
    for name, each in executables.items():
        keys = _wanted(each)
        makers = [maker for maker, other in executables.items() if {*other.makes, *other.fails} & {*keys}]
        locks = [f"|{title or lock.when or 'always'}|" for title, lock in each.all_locks.items()]
        steps = f": {' > '.join(map(str, each.goal))}" if each.goal else ""
        chain = ["/".join(f"{{{maker}}}" for maker in makers), "/".join(keys), " ".join(locks)]
        chain += [f"{{{name}{steps}}}", "/".join(each.makes)]
        is_shown_later = each.makes and all(
            any(key in _wanted(other) for other in executables.values()) for key in each.makes
        )
        if locks or steps or not is_shown_later:
            lines.append(" --> ".join(filter(None, chain)))
    return "\n".join(lines)


def _escaped(text: str) -> str:
    return "".join(each if each.isalnum() or each in " _-,.:+" else f"#{ord(each)};" for each in text)


def _flowchart(spec: KeyLockMind) -> Iterator[str]:
    numbers = {name: number for number, name in enumerate(spec.executables)}
    used = (
        key
        for each in spec.executables.values()
        for key in (*each.makes, *each.fails, *(leaf.key for leaf, _ in each.leaves))
    )
    keys = {key: number for number, key in enumerate(dict.fromkeys([*spec.keys, *used]))}
    yield from (f'k{number}>"{_escaped(key)}"]' for key, number in keys.items())
    for name, each in spec.executables.items():
        node = f"e{numbers[name]}"
        yield node + SHAPES[each.role].format(_escaped(name))
        for at, (title, lock) in enumerate(each.all_locks.items()):
            label = f"{title or lock.when or 'always'}" + (
                f" {lock.attraction:+g}" if lock.attraction else ""
            )
            yield f'{node}l{at}[/"{_escaped(label)}"/] --> {node}'
            for leaf, wanted in lock.when.leaves() if lock.when else ():
                yield f"k{keys[leaf.key]} {'-->' if wanted else '-. not .->'} {node}l{at}"
        yield from (f"{node} --> k{keys[key]}" for key in each.makes)
        yield from (f"{node} -. fails .-> k{keys[key]}" for key in each.fails)
        for at, step in enumerate(each.goal or (), 1):
            yield from (f"{node} == step {at} ==> e{numbers[m]}" for m in step.members if m in numbers)


def mermaid(spec: KeyLockMind) -> str:
    return "\n  ".join(["flowchart LR", *_flowchart(spec)])
