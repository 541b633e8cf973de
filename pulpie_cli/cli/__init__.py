"""The command line: Typer wrappers and output. The only code that prints."""
