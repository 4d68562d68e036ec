title: A TensorFlow model from Transformers is fine-tuned with Keras
summary: Builds a tiny BERT classifier from its configuration, compiles it with a `tf.keras` optimizer, and fits it.
why: This is the library's fine-tuning guide, without the download.
requirements: [transformers]
timeout: 300

code: |
  import numpy as np
  import tensorflow as tf
  from transformers import BertConfig, TFBertForSequenceClassification

  config = BertConfig(vocab_size=8, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8)
  model = TFBertForSequenceClassification(config)
  loss = tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)
  model.compile(optimizer=tf.keras.optimizers.Adam(), loss=loss, run_eagerly=True)
  tokens = np.array([[1, 2, 3], [4, 5, 6]])
  history = model.fit(tokens, np.array([0, 1]), verbose=0).history

checks:
  - assert: np.isfinite(history["loss"][0])
  - assert: model(tokens).logits.shape == (2, 2)
