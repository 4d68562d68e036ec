"""Tools that regenerate what the project ships. nox runs them, and no command imports them."""
