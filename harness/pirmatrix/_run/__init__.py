"""`run.run(plan)`: select the jobs, spread them over machines, and make results of their cells.

A node is a process of pytest-xdist. It has one `JobRunner`, which keeps Paddle in a worker process.
"""
