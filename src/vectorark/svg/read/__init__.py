"""From bytes to painted marks: XML, CSS and the SVG elements."""
