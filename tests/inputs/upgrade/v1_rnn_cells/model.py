# Source: githubharald/SimpleHTR#177. Our own script.
# Command, in this folder: tensorbisect upgrade --to 2.19 --static
# Expected (measured on 2.19.1): batch_normalization, rnn_cell.LSTMCell and rnn_cell.MultiRNNCell raise
#   "AttributeError: `LSTMCell` is not available with Keras 3." Legacy Keras mends all (measured).
import numpy as np
import tensorflow as tf

tf.compat.v1.disable_eager_execution()
x = tf.compat.v1.placeholder(tf.float32, (None, 5, 4))
h = tf.compat.v1.layers.batch_normalization(x, training=False)
cells = [tf.compat.v1.nn.rnn_cell.LSTMCell(num_units=3) for _ in range(2)]
stack = tf.compat.v1.nn.rnn_cell.MultiRNNCell(cells)
out, _ = tf.compat.v1.nn.dynamic_rnn(stack, h, dtype=tf.float32)
step = tf.compat.v1.train.AdamOptimizer().minimize(tf.reduce_sum(out))
with tf.compat.v1.Session() as s:
    s.run(tf.compat.v1.global_variables_initializer())
    s.run(step, {x: np.ones((2, 5, 4))})
