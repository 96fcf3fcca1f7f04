"""The dataset build system for image vectorization."""
