"""Layout analysis: from positioned words to blocks in reading order. Start at `analyze`."""
