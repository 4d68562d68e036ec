title: tf.constant keeps every scalar that it has seen
kind: benchmark
tags: [memory, eager]
summary: Eager mode caches scalar constants and never lets one go, so a loop over new values grows without end.
source: https://github.com/tensorflow/tensorflow/issues/68196
claim: {text: calling tf.constant in a loop leaks memory on 2.16., bad: 2.16.1}
code: |
  import itertools

  import tensorflow as tf

  numbers = itertools.count(0.5)
benchmark: {call: tf.constant(next(numbers)), metric: memory}
