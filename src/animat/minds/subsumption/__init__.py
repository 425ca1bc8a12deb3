"""The subsumption mind: layers of small modules, in which the higher tap the connections of the lower.

A net's spec becomes a `circuit`, which is given cells by `layout` and written out as one function by
`source`. From then on it runs like any behavior.
"""
