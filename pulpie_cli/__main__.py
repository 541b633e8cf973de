"""The entry point of `pulpie` and `python -m pulpie_cli`."""

from pulpie_cli.core.tuning import collect_garbage_rarely


def start() -> None:
    """Run the command line."""
    collect_garbage_rarely()  # Before the imports, which dominate a short command.
    from pulpie_cli.cli.main import main

    main()


if __name__ == "__main__":
    start()
