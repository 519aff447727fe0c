"""Comparing people by their face and voice embeddings."""
