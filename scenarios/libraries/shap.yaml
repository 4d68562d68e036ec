title: SHAP explains a Keras model's prediction
summary: Asks `DeepExplainer` for each input's share of one prediction.
why: The shares must add up to the prediction less the background's mean.
requirements: [shap]
timeout: 300

code: |
  import numpy as np
  import shap
  import tensorflow as tf

  model = tf.keras.Sequential([tf.keras.Input([3]), tf.keras.layers.Dense(4, "relu"), tf.keras.layers.Dense(1)])
  background, row = np.zeros((2, 3), "float32"), np.ones((1, 3), "float32")
  shares = shap.DeepExplainer(model, background).shap_values(row)

checks:
  - assert: np.isclose(np.sum(shares), np.sum(model(row)) - np.mean(model(background)), atol=1e-4)
