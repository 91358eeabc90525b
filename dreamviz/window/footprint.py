"""Keeps the window's process small. These settings are process-wide, so the library leaves them alone."""

import ctypes
import functools
import importlib
import logging
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dream_engine.files import bundled

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_BLAS = "scipy.linalg.cython_blas"


def return_large_blocks() -> None:
    """Left alone, glibc keeps freed blocks of up to 32 MB for each thread, such as a long file's index."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**22)  # above the blocks of an analysis, which are quicker reused
        mallopt(_M_TRIM_THRESHOLD, 2**23)
        mallopt(_M_ARENA_MAX, 1)  # what one thread frees, the next can use


def load_kernels_lightly() -> None:
    """Keep numba's compiler, which never gives its memory back, out of this process.

    numba readies all of it, and scipy's BLAS, even to load a cached kernel. Ours need only its runtime.
    This uses private names. A numba in which they differ loads the kernels in its own way.
    """
    import numba  # first and whole, as other threads may be importing it too

    with _if_numba_allows():
        _load_without_compiler(numba)
    with _if_numba_allows():
        _import_without_blas(numba)
    _load_painting()


@contextmanager
def _if_numba_allows() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logging.getLogger("dreamviz").info("Kernels load in numba's usual way: %r", error)


def _load_without_compiler(numba: Any) -> None:
    import llvmlite.binding

    # numba would also compile the rest of its runtime, of which every cached kernel has a copy.
    for name, address in numba.core.runtime._nrt_python.c_helpers.items():
        llvmlite.binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
    cache = numba.core.caching.Cache
    load_fully = cache.load_overload

    def load(self: Any, *given: Any, **named: Any) -> Any:
        with _if_numba_allows():
            if (package := self._py_func.__module__.partition(".")[0]) in _LOADERS:
                return load_lightly(self, package, *given, **named)
        return load_fully(self, *given, **named)

    def load_lightly(self: Any, package: str, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            if kernel := self._load_overload(signature, context):
                return kernel
            _compilers()[package].join()
            return self._load_overload(signature, context)  # None for a cell of other sizes: compiled here

    cache.load_overload = load


def _import_without_blas(numba: Any) -> None:
    """A kernel may name this module, which imports scipy.linalg only to see whether it is there."""
    with numba.core.compiler_lock.global_compiler_lock:
        if _BLAS not in sys.modules:
            sys.modules[_BLAS] = None  # type: ignore[assignment]
            try:
                importlib.import_module("numba.np.arraymath")
            finally:
                del sys.modules[_BLAS]


def _load_painting() -> None:
    importlib.import_module("dreamviz.render.raster")


def _load_engine() -> None:
    from dream_engine.analysis.opening import analyze

    analyze(bundled("demo.ogg"), backend="cpu")


_LOADERS = {"dreamviz": _load_painting, "dream_engine": _load_engine}


@functools.cache
def _compilers() -> dict[str, Any]:
    """A process for each package, which fills the disk cache with its kernels."""
    import multiprocessing

    spawn = multiprocessing.get_context("spawn")
    children = {package: spawn.Process(target=load, daemon=True) for package, load in _LOADERS.items()}
    for child in children.values():
        child.start()
    return children
