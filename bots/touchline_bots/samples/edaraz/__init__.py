"""The sample strategies for Edaraz."""
