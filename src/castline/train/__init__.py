"""Training a model for one cast."""
