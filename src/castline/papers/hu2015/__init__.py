"""A model for one cast, after Hu et al. (2015). Only its training imports PyTorch."""
