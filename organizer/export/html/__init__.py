"""The HTML gallery export."""
