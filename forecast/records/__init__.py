"""What was read, as a few small types."""
