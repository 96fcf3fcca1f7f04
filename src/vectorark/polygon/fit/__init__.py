"""The fit of one contour: tidy, sample, choose primitives, refine, then shorten the numbers."""
