"""Pure searches and statistics: no installs, processes or files."""
