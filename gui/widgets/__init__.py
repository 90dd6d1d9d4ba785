"""The parts that panels and the window are built from."""
