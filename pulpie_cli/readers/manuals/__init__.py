"""Build the pages of a manual from its sources, as its generator would, with nothing run."""
