"""k-means, step by step, with the labels hidden until asked for."""
