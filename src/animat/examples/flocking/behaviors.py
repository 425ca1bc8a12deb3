import animat


@animat.behavior
def flock(me: animat.Agent) -> None:
    neighbors, pull = me.seen(), animat.Vec()
    for other in neighbors:
        toward = me.offset(other)
        pull += toward * me.params.cohesion + other.traits.course * me.params.matching
        if toward.length < me.params.too_close:
            pull -= toward * me.params.separation
    me.traits.course = (me.traits.course + pull / max(len(neighbors), 1)).unit()
    me.move(me.traits.course)
