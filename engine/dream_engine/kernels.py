"""Compiles numba kernels that release the GIL, and keeps them on disk."""

import functools
import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F, sources: Iterable[str | Path] = (), **options: object) -> F:
    """numba watches only a function's own file, so name the other `sources` that it takes parts from."""
    kernel = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # no folder can be written, so it is compiled at every start
        kernel.enable_caching()
        index = kernel._cache._cache_file
        index._source_stamp = index._source_stamp, *map(_digest, sources)
    return cast(F, kernel)


def loaded(*arguments: object) -> Callable[[F], F]:
    """A kernel that is loaded on import and for these types only, so that no call ever compiles."""

    def load(function: F) -> F:
        kernel: Any = compiled(function, no_cfunc_wrapper=True)
        kernel.compile(arguments)
        kernel.disable_compile()
        return cast(F, kernel)

    return load


@functools.cache
def _digest(source: str | Path) -> str:
    return hashlib.sha256(Path(source).read_bytes()).hexdigest()
