"""The manifests, lock files and environments of Python projects."""
