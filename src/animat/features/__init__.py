"""The built-in features. Each folder holds one plugin, which `registry.py` lists."""
