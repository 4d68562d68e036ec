title: SciKeras makes a Keras model a scikit-learn classifier
summary: Wraps a model in `KerasClassifier`, fits it, and predicts labels.
why: This is the library's first example, and what replaces `tf.keras.wrappers.scikit_learn`.
requirements: [scikeras]
timeout: 300

code: |
  import numpy as np
  import tensorflow as tf
  from scikeras.wrappers import KerasClassifier

  def build():
      return tf.keras.Sequential([tf.keras.Input([2]), tf.keras.layers.Dense(1, "sigmoid")])

  rows, labels = np.eye(2, dtype="float32"), np.array(["no", "yes"])
  classifier = KerasClassifier(build, loss="binary_crossentropy", verbose=0).fit(rows, labels)

checks:
  - assert: set(classifier.predict(rows)) <= {"no", "yes"}
  - assert: np.allclose(classifier.predict_proba(rows).sum(axis=1), 1)
