"""Reframing a video around whoever speaks. `plan.follow` is the way in."""
