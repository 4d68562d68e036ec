title: What goes wrong, in a few words
source: https://example.org/the-bug-report
tags: [example]
apis: [tf.reduce_sum]
why: One sentence on why the checked behaviour is the right one.

# What the source says, true or not. bisect tries a claimed boundary first.
claim:
  text: The report gives no versions.
  # introduced: 2.16.1
  # fixed: 2.17.0

# Each is a variable in the code and the checks. A list is tried value by value.
params:
  size: 1000

code: |
  import numpy as np
  import tensorflow as tf

  x = np.linspace(0, 1, size).astype("float32")

# State the correct behaviour, so that the bug is what fails.
# Kinds: close, equal, raises, finite, variables, same_as, assert, runs, survives.
checks:
  - close:
      actual: tf.reduce_sum(x)
      reference: x.astype("float64").sum()
      rtol: 1e-5
