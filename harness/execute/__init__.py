"""Starts workers, enforces their limits, and gathers what they report."""
