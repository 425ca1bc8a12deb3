import animat


@animat.behavior
def roam(me: animat.Agent) -> None:
    me.step_to(me.choice(me.tiles_around()))
    me.traits.energy -= 1


@animat.behavior
def breed_or_starve(me: animat.Agent) -> None:
    if me.traits.energy < 0:
        me.die()
    elif me.random() < me.traits.fertility:
        me.traits.energy /= 2
        me.reproduce()


@animat.behavior
def feed(me: animat.Agent) -> None:
    if me.tile.layers.grown_at <= me.tick:
        me.do(graze)
    else:
        breed_or_starve(me)


@animat.interaction
def graze(me: animat.Agent) -> None:
    if me.tile.layers.grown_at <= me.tick:  # unless another sheep got there first
        me.tile.layers.grown_at = me.tick + me.params.regrowth
        me.traits.energy += me.params.grass_gain
    breed_or_starve(me)


@animat.behavior
def hunt(me: animat.Agent) -> None:
    sheep = me.seen("Sheep")
    if sheep:
        me.do(devour, me.choice(sheep))


@animat.interaction
def devour(me: animat.Agent, sheep: animat.Agent) -> None:
    sheep.die()
    me.traits.energy += me.params.sheep_gain
