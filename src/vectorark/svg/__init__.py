"""Read any SVG into a Drawing, and write a Drawing as SVG."""
