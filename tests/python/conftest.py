import os

import hypothesis

from support import QUICK

# A test names the device that it wants. JAX would otherwise take most of a GPU's memory.
os.environ.pop("RINGLET_DEVICE", None)
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ["RINGLET_CACHE_DIR"] = "off"

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60 if QUICK else 500,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")
