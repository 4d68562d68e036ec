"""Interpreters, package resolution and the cache of environments."""
