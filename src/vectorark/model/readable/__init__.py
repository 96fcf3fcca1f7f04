"""The readable-SVG generator: a VAE that draws with plain shapes."""
