"""Work out enough of a page's CSS to tell which of its text a reader can see."""
