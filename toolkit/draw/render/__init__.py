"""One module for each format that can draw a `Scene`."""
