"""The behavior tree. Of the rest of animat it imports only `animat` and `animat.plugins`.

A scenario, an XML file or the builder gives nodes as `syntax`. `blueprint` expands their subtrees and binds
their ports, `mind` writes the result into tables, and `ticking` walks those.
"""
