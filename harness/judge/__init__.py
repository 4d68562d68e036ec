"""Decides what runs mean: each outcome, and whether two failures are the same. Nothing here has side effects."""
