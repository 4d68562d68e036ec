# Settings that can stand in for a downgrade. `blame` and `pin` try each on the bad release.
# {line} is the release's minor line. `code` runs straight after TensorFlow's import.
- name: legacy Keras
  releases: ">=2.16"
  env: {TF_USE_LEGACY_KERAS: "1"}
  requirements: ["tf-keras~={line}.0"]
- name: oneDNN off
  releases: ">=2.5"
  env: {TF_ENABLE_ONEDNN_OPTS: "0"}
- name: oneDNN on
  releases: ">=2.5"
  env: {TF_ENABLE_ONEDNN_OPTS: "1"}
- name: graph optimizer off
  code: 'tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})'
