"""Before any GPU run, a release must show that it can compute on the card."""

from dataclasses import replace

from harness.execute.run import RunRequest
from harness.model import Observation, Outcome
from harness.targets.case import Case, Source

_PROOF = """\
import tensorflow as tf

tf.config.set_soft_device_placement(False)
with tf.device("GPU:0"):
    ones = tf.ones([8, 8])
    product = tf.matmul(ones + ones, ones)
assert "GPU" in product.device.upper(), "the product was computed on " + product.device
assert product.numpy().min() == 16 == product.numpy().max(), "an 8 x 8 product came back wrong"
"""
# Room for compiling a wheel's PTX for a newer card, which no target's own time limit should pay for.
_FIRST_USE_SECONDS = 2 * 3600


def proof_run(run: RunRequest) -> RunRequest:
    case = Case("gpu_proof", "script", run.case.folder, sources=(Source("gpu_proof.py", _PROOF),))
    return RunRequest(replace(case, timeout=_FIRST_USE_SECONDS), run.device, run.packages)


def refusal(proof: Observation) -> Observation | None:
    if proof.outcome is Outcome.PASS:
        return None
    if proof.outcome is Outcome.BROKEN:
        return proof
    return Observation(
        Outcome.UNAVAILABLE, f"this release cannot drive the GPU: {proof.detail}", evidence=proof.evidence
    )
