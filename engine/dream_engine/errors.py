"""What bad input raises. Each message is one line: the file or value, the cause and the remedy."""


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
