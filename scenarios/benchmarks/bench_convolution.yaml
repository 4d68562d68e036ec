title: A 3 x 3 convolution of 8 images, 64 x 64 x 32
kind: benchmark
tags: [convolution]
devices: [cpu, gpu]
code: |
  import numpy as np
  import tensorflow as tf

  images = np.random.uniform(size=(8, 64, 64, 32)).astype("float32")
  kernel = np.random.uniform(size=(3, 3, 32, 32)).astype("float32")
  inputs = tf.identity(images), tf.identity(kernel)

  def convolve():
      return tf.nn.conv2d(*inputs, strides=1, padding="VALID")

  def in_numpy():
      wide = images.astype("float64")
      return sum(wide[:, i : i + 62, j : j + 62] @ kernel[i, j] for i in range(3) for j in range(3))
benchmark: convolve()
checks:
  - close: {actual: convolve(), reference: in_numpy(), rtol: 2e-3}
