"""Takes profiles from running JAX and TensorFlow processes."""
