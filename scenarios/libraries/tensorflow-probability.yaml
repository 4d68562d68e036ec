title: A Keras model predicts a TensorFlow Probability distribution
summary: Evaluates a normal distribution, and fits a model that ends in `DistributionLambda` by its log-likelihood.
why: Distributions and probabilistic regression are the library's first two tutorials.
requirements: [tensorflow-probability]
timeout: 300

code: |
  import numpy as np
  import tensorflow as tf
  import tensorflow_probability as tfp

  normal = tfp.layers.DistributionLambda(lambda mean: tfp.distributions.Normal(mean, 1.0))
  model = tf.keras.Sequential([tf.keras.Input([1]), tf.keras.layers.Dense(1), normal])
  model.compile("sgd", lambda y, distribution: -distribution.log_prob(y))
  rows = np.ones((4, 1), "float32")
  losses = model.fit(rows, 9 * rows, epochs=2, verbose=0).history["loss"]

checks:
  - assert: np.isclose(tfp.distributions.Normal(0.0, 1.0).log_prob(0.0), -0.5 * np.log(2 * np.pi))
  - assert: losses[1] < losses[0]
