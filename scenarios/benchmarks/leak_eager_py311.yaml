title: Eager ops leak memory on Python 3.11
kind: benchmark
tags: [memory, eager]
source: https://github.com/tensorflow/tensorflow/issues/62551
claim: {text: "plain eager ops leak on Python 3.11 and later, but not on 3.10. Seen on 2.12.0 and 2.15.", bad: 2.12.0}
code: import tensorflow as tf
benchmark: {call: "tf.zeros((2,)).shape", metric: memory}
checks:
  - assert: tf.zeros((2,)).shape.as_list() == [2]
