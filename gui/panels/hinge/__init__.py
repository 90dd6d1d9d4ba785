"""The hinge and the 0-1 loss against the true class's lead, with the batch's terms on them."""
