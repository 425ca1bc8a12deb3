import animat

NORTH, SOUTH = 1.5, 26.5  # two meters outside the doors


@animat.behavior
def evacuate(me: animat.Agent) -> None:
    """Walk out by the nearest door that is open, and leave the world."""
    if me.outcome.done:
        me.die()
    elif not me.busy:
        goes_north = me.position.y < 14 and not me.params.north_locked
        me.go_to((8.5 if me.position.x < 16 else 23.5, NORTH if goes_north else SOUTH), within=0.7)
