"""Saved models as cases. Their files are read as data: nothing here imports Paddle or unpickles."""
