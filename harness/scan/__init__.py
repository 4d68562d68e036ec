"""Reads a project without running it, for what a move between two releases breaks."""
