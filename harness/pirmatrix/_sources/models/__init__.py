"""Layers as cases."""
