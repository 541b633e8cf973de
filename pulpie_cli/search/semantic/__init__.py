"""Search by meaning, with a small model from the hub. It needs the semantic extra."""
