"""Search by meaning, with small models from the hub. It needs the semantic extra."""
