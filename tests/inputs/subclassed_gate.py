# A subclassed model that holds a functional one. hard_sigmoid has another slope from 2.16.
import numpy as np
import tensorflow as tf

layers = tf.keras.layers


class Net(tf.keras.Model):
    def __init__(self):
        super().__init__()
        given = tf.keras.Input((5, 8))
        mixed = layers.MultiHeadAttention(2, 4)(given, given) + given
        self.block = tf.keras.Model(given, layers.Activation("hard_sigmoid", name="gate")(mixed), name="block")
        self.embed, self.pool, self.head = layers.Embedding(20, 8), layers.GlobalAveragePooling1D(), layers.Dense(2)

    def call(self, ids):
        return self.head(self.pool(self.block(self.embed(ids) * 30)))


print(Net()(np.arange(15).reshape(3, 5)).numpy())
