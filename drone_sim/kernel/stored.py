"""Loading compiled code from numba's cache."""

from typing import Any

from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target


class StoredCode(FunctionCache):
    def load(self, signature: tuple[Any, ...]) -> Any:
        """The result of compiling for this signature, or None.

        numba's own way first imports all that it could ever compile, scipy included, which is a
        third of the time to start. Kernels use none of its runtime, so they load without that.
        """
        return self._load_overload(signature, cpu_target.target_context)
