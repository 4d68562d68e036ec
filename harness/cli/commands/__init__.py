"""Each command's arguments. Heavy modules are imported inside the commands, to keep --help quick."""
