title: Batched matmul of 65,536 small matrices
kind: benchmark
tags: [matmul]
devices: [cpu, gpu]
code: |
  import numpy as np
  import tensorflow as tf

  a = np.random.standard_normal((65536, 16, 8)).astype("float32")
  b = np.random.standard_normal((65536, 8, 1)).astype("float32")
  left, right = tf.identity(a), tf.identity(b)
benchmark: tf.matmul(left, right)
checks:
  - close: {actual: "tf.matmul(left, right)", reference: "a.astype('float64') @ b", rtol: 1e-2, atol: 1e-2}
