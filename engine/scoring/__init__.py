"""From an example's scores to its loss, taken apart to be shown, checked by hand and edited."""
