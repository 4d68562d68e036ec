title: One tiny eager op
kind: benchmark
tags: [eager]
code: |
  import tensorflow as tf

  one = tf.ones([2])
benchmark: tf.add(one, one)
checks:
  - close: {actual: "tf.add(one, one)", reference: "[2, 2]"}
