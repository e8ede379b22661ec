"""numba, as both searches use it."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from inspect import getfile
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])

as_int = cast(Callable[[Any], int], np.int64)
"""numba compiles a function anew for each type of integer, and each constant, that it is given."""

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
_FunctionCache: Any = caching.FunctionCache


def compiled(function: Function) -> Function:
    """Compile a function at its first call, and keep the code for later processes if possible."""
    dispatcher: Any = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """Like `compiled`, but quicker to compile. Only compiled code may call the function."""
    return cast(Function, njit(**_INNER_OPTIONS)(function))


class _Cache(_FunctionCache):  # type: ignore[misc]
    """numba's cache, but a full disk or a damaged file costs only the time to compile."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # numba watches only the function's own file, and would miss a change to one that it calls.
        files = sorted(Path(getfile(self._py_func)).parent.glob("*.py"))
        sources = sha256(b"".join(file.read_bytes() for file in files))
        return super()._index_key(sig, codegen), sources.hexdigest()
