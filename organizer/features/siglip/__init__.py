"""The SigLIP embedding model, run with ONNX Runtime."""
