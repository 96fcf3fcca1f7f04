"""From a picture, with or without a checkpoint, to an SVG. Only `sampler` needs torch at import."""
