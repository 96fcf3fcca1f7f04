"""The steps of refinement: see `vectorark.recover.refine`."""
