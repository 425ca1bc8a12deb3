"""The modules that every net can name. They use only what any user's module can."""

from animat.behaviors.functions import collect
from animat.minds.subsumption.modules import Module
from animat.minds.subsumption.stock import feeding, moving, remembering

STOCK = {
    name: each for name, each in collect([moving, feeding, remembering]).items() if isinstance(each, Module)
}
