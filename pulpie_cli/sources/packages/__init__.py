"""Packages as sources: a project's dependencies, their releases, and where their docs are."""
