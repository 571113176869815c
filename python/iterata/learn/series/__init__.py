"""Tells whether a measured series is regular, chaotic or noise."""
