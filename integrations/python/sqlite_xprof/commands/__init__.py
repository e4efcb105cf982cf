"""The commands that xprof-sql hands over to Python, one module each.

A module's docstring is its help. It defines `add_arguments(parser)` and `run(arguments) -> int`,
and imports the packages of its extra only inside `run`, so that `--help` works without them.
"""
