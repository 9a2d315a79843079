"""Starting on Hugging Face's ZeroGPU Spaces, which are the ones that a free account gets."""

import os


def satisfy_host() -> None:
    """That host stops an app without a `@spaces.GPU` function. This one is never called."""
    if os.environ.get("SPACES_ZERO_GPU"):
        import spaces  # The host installs it.

        spaces.GPU(duration=1)(_unused)


def _unused() -> None:
    """All of facelab runs on the processor, so visitors spend none of their GPU time."""
