title: Importing TensorFlow
kind: benchmark
tags: [import]
code: import tensorflow as tf
benchmark: {call: tf.constant(1), phase: import}
checks:
  - assert: int(tf.add(1, 2)) == 3
