"""Find which TensorFlow release broke or fixed something, and what to pin."""
