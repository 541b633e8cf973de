"""Where `pulpie` and `python -m pulpie_cli` start."""

from pulpie_cli.core.tuning import collect_garbage_rarely


def start() -> None:
    collect_garbage_rarely()  # First, since importing is most of a short command.
    from pulpie_cli.cli.main import main

    main()


if __name__ == "__main__":
    start()
