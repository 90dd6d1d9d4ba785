"""An image as the numbers that it is: zoomed in, split into channels, or unrolled."""
