title: KerasTuner searches for a layer's width
summary: Runs a random search of two trials, and loads the best model.
why: This is the library's first example.
requirements:
  - keras-tuner
  # Keras 3.16.0 cannot save weights with NumPy 1, which these releases need.
  - {install: keras<3.16, releases: ">=2.16,<2.18"}
  # Every trial imports TensorBoard, which TensorFlow no longer brings.
  - {install: tensorboard, releases: ">=2.21"}
timeout: 300

code: |
  import keras_tuner
  import numpy as np
  import tensorflow as tf

  def build(choices):
      hidden = tf.keras.layers.Dense(choices.Choice("units", [2, 4]))
      model = tf.keras.Sequential([tf.keras.Input([3]), hidden, tf.keras.layers.Dense(1)])
      model.compile("sgd", "mse")
      return model

  tuner = keras_tuner.RandomSearch(build, "val_loss", max_trials=2, directory="search", overwrite=True)
  examples = (np.ones((4, 3)), np.zeros((4, 1)))
  tuner.search(*examples, validation_data=examples, verbose=0)
  best = tuner.get_best_models()[0]

checks:
  - assert: best.layers[0].units == tuner.get_best_hyperparameters()[0]["units"]
