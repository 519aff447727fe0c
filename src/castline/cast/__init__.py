"""The photos and recordings that people are named from."""
