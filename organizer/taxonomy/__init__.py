"""General knowledge from outside the library: concepts, their parents, and the evidence for them in each photo."""
