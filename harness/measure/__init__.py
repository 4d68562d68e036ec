"""What a case does on a release: from the store where it can be, and by running it otherwise."""
