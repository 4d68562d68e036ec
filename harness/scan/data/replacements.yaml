# Successors that cannot be told from the API index. Each is offered only where the index has it on the new release.
names:
  '(.*)\.(fit|predict|evaluate)_generator': '\1.\2'
  '(.*)\.layers\.experimental\.preprocessing(\..*)?': '\1.layers\2'
  '(.*)\.layers\.experimental\.SyncBatchNormalization': '\1.layers.BatchNormalization'
  '(.*)\.optimizers\.(?:legacy|experimental)(\..*)?': '\1.optimizers\2'
  '(.*)\.mixed_precision\.experimental\.set_policy': '\1.mixed_precision.set_global_policy'
  '(.*)\.mixed_precision\.experimental(\..*)?': '\1.mixed_precision\2'
  '(.*)\.reset_states': '\1.reset_state'
  '(.*)\.add_variable': '\1.add_weight'
  '(.*)\.lr': '\1.learning_rate'
  '(.*)\.experimental_run_v2': '\1.run'
  'keras\.backend\.(.*)': 'tf.keras.backend.\1'
  'np\.(float_|float)': 'np.float64'
  'np\.(complex_|complex)': 'np.complex128'
  'np\.int': 'np.int_'
  'np\.(bool|bool8)': 'np.bool_'
  'np\.object': 'np.object_'
  'np\.(str|unicode|unicode_)': 'np.str_'
  'np\.string_': 'np.bytes_'
  'np\.(Inf|Infinity|infty|PINF)': 'np.inf'
  'np\.(NaN|NAN)': 'np.nan'
  'np\.product': 'np.prod'
  'np\.cumproduct': 'np.cumprod'
  'np\.round_': 'np.round'
  'np\.alltrue': 'np.all'
  'np\.sometrue': 'np.any'
  'np\.trapz': 'np.trapezoid'
  'np\.in1d': 'np.isin'
arguments:
  lr: [learning_rate]
  alpha: [negative_slope]
  batch_input_shape: [batch_shape]
  experimental_compile: [jit_compile]
  experimental_steps_per_execution: [steps_per_execution]
  nb_epoch: [epochs]
