"""The catalogue of TensorFlow releases, with recipes and locks as data."""
