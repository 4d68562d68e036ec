"""Reads what a project asks to have installed, from whichever files it has."""
