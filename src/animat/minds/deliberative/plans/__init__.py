"""Plans of several steps, for deliberative minds that declare `actions`, `jobs` or `owns`.

`repertoire` turns those keys into rules. `sites` lists the things known to carry them out with, `grounding`
makes a problem of both, and `search` solves it. `steps` carries out the plan, and `mind` shows the order.
"""
