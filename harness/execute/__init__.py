"""Start workers, enforce limits and turn what happened into an outcome."""
