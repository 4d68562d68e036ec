"""One module for each question. Each is handed the parts that it needs, and returns a frozen answer."""
