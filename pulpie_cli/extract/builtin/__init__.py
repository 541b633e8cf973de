"""The builtin engine: a small network over a page's blocks and boxes, run with numpy."""
