"""Pages become one web page."""
