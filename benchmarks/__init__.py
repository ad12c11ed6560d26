"""Speed and memory, each as a ratio taken in one run. reports/speed.md has the method."""
