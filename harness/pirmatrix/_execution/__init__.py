"""Running jobs where Paddle can do no harm.

    runner -> supervisor -> nursery -> worker

Only the nursery and its workers import Paddle. A worker may die at any moment, and the nursery forks the next.
"""
