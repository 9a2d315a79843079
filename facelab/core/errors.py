"""The errors that a user can cause. Each message is one line that names the cause."""


class FacelabError(Exception):
    """Base of every error a user can cause."""


class InputError(FacelabError, ValueError):
    """A file, array or option can't be used."""


class NoFaceError(FacelabError):
    """A job needs a face, and the photo has none."""


class CheckpointError(FacelabError):
    """A model's file is missing or damaged."""


class OutputError(FacelabError):
    """A result can't be written."""
