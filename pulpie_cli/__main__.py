"""`python -m pulpie_cli` is `pulpie`."""

from pulpie_cli.cli.main import main

if __name__ == "__main__":
    main()
