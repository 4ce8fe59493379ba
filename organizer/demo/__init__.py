"""A demo library of generated images, with realistically inconsistent tags."""

from organizer.demo.generator import generate_demo

__all__ = ["generate_demo"]
