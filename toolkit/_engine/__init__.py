"""Sweeps over layers of packed boards. It knows no command, and no game by name. docs/architecture.md is the guide."""
