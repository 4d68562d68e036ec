"""One package for each command, or one file for a small one.

A command is one function, in the package's `__init__.py`. Its signature gives the Python keywords, the flags and the
"To repeat" line, and its docstring is its help. It imports its logic only when it is called, to keep `--help` quick.

An answer is a frozen dataclass. Its fields are its JSON, and its sentences are made from its fields alone.
"""
