title: A tf.data pipeline that maps, shuffles and batches 4,096 elements
kind: benchmark
tags: [tf.data]
code: |
  import tensorflow as tf

  dataset = tf.data.Dataset.range(4096).map(lambda n: n * 2).shuffle(256, seed=0).batch(128).prefetch(1)

  def total():
      return sum(int(batch.numpy().sum()) for batch in dataset)
benchmark: total()
checks:
  - assert: total() == 4095 * 4096
