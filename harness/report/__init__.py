"""Turns stored results into Markdown and pictures."""
