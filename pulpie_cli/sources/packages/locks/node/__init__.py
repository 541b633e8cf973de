"""The manifests, lock files and node_modules of Node.js projects."""
