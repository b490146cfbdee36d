"""ONNX files. Importing onnx takes longer than most proofs, so `graphs` is imported on demand."""
