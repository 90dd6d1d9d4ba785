"""The selected example's scores on their way to probabilities and a loss, as aligned bars."""
