title: Reaching the end of a dataset logs an abort
summary: "Every pass over a dataset prints `Local rendezvous is aborting with status: OUT_OF_RANGE`, though no item is lost."
why: The end of the data is how a loop normally ends, and earlier releases said nothing of it.
source:
  - https://github.com/tensorflow/tensorflow/issues/62963
  - https://github.com/tensorflow/tensorflow/issues/68593
apis: [tf.data.Dataset.__iter__]
claim: {text: "seen from 2.16 on.", bad: 2.16.1}
workaround: Set `TF_CPP_MIN_LOG_LEVEL=2`, which hides TensorFlow's other native warnings too.
bad_output: Local rendezvous is aborting

code: |
  import tensorflow as tf

checks:
  - equal: {left: "[int(item) for item in tf.data.Dataset.range(3)]", right: "[0, 1, 2]"}

variants:
  loop:
  workaround:
    env: {TF_CPP_MIN_LOG_LEVEL: "2"}
