"""Read TrueType and OpenType fonts as one SVG for each character."""
