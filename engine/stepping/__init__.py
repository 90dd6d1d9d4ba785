"""One step of training, taken apart and written out so that it can be checked by hand."""
