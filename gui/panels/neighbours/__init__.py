"""k-nearest neighbours: one query's vote, and what keeping all the data costs."""
