title: Updating tensorflow-ranking's NDCG metric
kind: benchmark
tags: [metrics, tensorflow-ranking]
releases: "<2.16"
requirements:
  - {releases: "<2.5", install: tensorflow-ranking==0.3.1}
  - {releases: ">=2.5", install: tensorflow-ranking}
code: |
  import numpy as np
  import tensorflow as tf
  import tensorflow_ranking as tfr

  scores = np.random.permutation(256 * 20).reshape(256, 20).astype("float32")
  labels = np.eye(20, dtype="float32")[np.random.randint(20, size=256)]
  ranks = 1 + (scores > (scores * labels).sum(axis=1, keepdims=True)).sum(axis=1)
  metric = tfr.keras.metrics.NDCGMetric()
  batch = tf.constant(labels), tf.constant(scores)

  @tf.function
  def update(labels, scores):
      metric.update_state(labels, scores)
benchmark: update(*batch)
checks:
  - close: {actual: metric.result(), reference: (1 / np.log2(1 + ranks)).mean(), rtol: 1e-3}
