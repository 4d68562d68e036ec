"""YAML files, scripts and commands, read into scenarios."""
