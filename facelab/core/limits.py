"""How much facelab takes. Each limit lies above what people bring, and is checked before work."""

from facelab.core.errors import InputError

PIXELS = 260_000_000  # Of a photo, a video's frame, or an enlarged search.
IMAGE_BYTES = 2 * 10**9
TEXT_BYTES = 200 * 10**6
FRAMES = 1_000_000  # Of a video that is read or written.
GIF_PIXELS = 2 * 10**9  # Over all frames, because a GIF is held in memory.
ZIP_FILES = 20_000
ZIP_BYTES = 4 * 10**9  # Unpacked.


def check(name: object, amount: float, limit: float, unit: str) -> None:
    """Refuse an `amount` over the limit. Pixels and bytes are told in millions."""
    if amount > limit:
        scale, unit = {"pixels": (1e6, "megapixels"), "bytes": (1e6, "MB")}.get(unit, (1, unit))
        told, most = (-(-value // scale) for value in (amount, limit))
        raise InputError(f"{name}: {told:,.0f} {unit} is over the limit of {most:,.0f}")
