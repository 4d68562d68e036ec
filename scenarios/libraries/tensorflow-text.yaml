title: TensorFlow Text splits a sentence into words
summary: Folds the case of a sentence, and tokenizes it.
why: Both are compiled operations, which load only into the TensorFlow that they were built for.
requirements:
  - tensorflow-text
  # These versions import TensorFlow Hub, which needs pkg_resources.
  - {install: setuptools<81, releases: "<2.16"}
timeout: 300

code: |
  import tensorflow as tf
  import tensorflow_text as text

  words = text.WhitespaceTokenizer().tokenize(text.case_fold_utf8(tf.constant(["Two Words"])))

checks:
  - assert: words.to_list() == [[b"two", b"words"]]
