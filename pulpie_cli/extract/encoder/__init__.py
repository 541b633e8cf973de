"""The pulpie engine: the Pulpie encoder labels its own simplified copy of the page."""
