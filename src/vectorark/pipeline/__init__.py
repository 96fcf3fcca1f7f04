"""What the scripts in a project's stages/ folder call: the SVG library, joined to the engine."""
