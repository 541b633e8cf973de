"""Write API reference pages from Python source and TypeScript declarations."""
