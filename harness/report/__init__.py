"""Stored results to Markdown and pictures."""
