"""One file a verb: typed arguments in, frozen dataclasses out."""
