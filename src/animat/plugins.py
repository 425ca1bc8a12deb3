"""All that it takes to write a plugin. The manual's page on plugins builds two."""

__all__ = [
    *("AnyMind", "Command", "ComponentTable", "Fraction", "MindSpec", "Name", "Number", "Order", "Plugin"),
    *("Remark", "Role", "Scripted", "Spec", "Stage", "State", "System", "Ticks", "call_problems", "column"),
    *("compiled", "compose", "kernel", "register", "registered", "scalar", "struct", "unknown"),
]
