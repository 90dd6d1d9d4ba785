"""Shows that a change which looks small can be large in pixel distance, and change a prediction."""
