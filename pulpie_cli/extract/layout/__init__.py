"""Learn a site's layout from a sample of its pages, and apply it to the others."""
