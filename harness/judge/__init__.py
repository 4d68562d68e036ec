"""Pure: what runs mean. The only place that decides an outcome, or tells one failure from another."""
