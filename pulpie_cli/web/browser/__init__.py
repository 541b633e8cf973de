"""Run a page's JavaScript in Chromium, which has no network access of its own."""
