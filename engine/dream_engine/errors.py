"""What bad input raises. Each message is one line: the file or value, the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class DreamvizError(Exception):
    """Base of every error that the user can put right."""


class AudioError(DreamvizError):
    """A sound cannot be read."""


class SignalError(DreamvizError):
    """An array of features, or its file, cannot be used."""


class DeviceError(DreamvizError):
    """A microphone or speaker is missing, lost or frozen."""


class ModelError(DreamvizError):
    """A model file cannot be used."""


class ParameterError(DreamvizError, ValueError):
    """A name is unknown, or a value is out of range."""


class BackendError(DreamvizError):
    """The back end that was asked for cannot run here."""


class StorageError(DreamvizError):
    """A file cannot be written, or a saved one cannot be opened."""


class SourceMissingError(StorageError):
    """The audio file of a saved analysis cannot be found."""


class SourceChangedError(StorageError):
    """The audio file of a saved analysis is not the one that was analysed."""


class DreamvizWarning(UserWarning):
    """Part of the input was damaged; the rest was analysed."""


@contextmanager
def needing_kernel_cache() -> Iterator[None]:
    """numba raises a plain RuntimeError when it has nowhere to write, which is the user's to put right."""
    try:
        yield
    except RuntimeError as error:
        if "no locator available" not in str(error):
            raise
        raise StorageError(
            "Compiled kernels cannot be kept: neither the install nor your cache folder can be written to. "
            "Make the cache folder writable, or set NUMBA_CACHE_DIR to one that is."
        ) from error
