"""Train the builtin engine. Run `python -m training --help`."""
