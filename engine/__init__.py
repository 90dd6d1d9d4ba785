"""Linear classifiers in NumPy, with a timeline that can be rewound."""
