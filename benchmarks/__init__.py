"""Speed and memory, each as a ratio taken in one run. docs/speed.md has the method."""
