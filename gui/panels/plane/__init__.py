"""Points in the plane, under the regions of the live linear model or of kNN."""
