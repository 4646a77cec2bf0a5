"""NumPy work spread over this machine's cores."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8  # beyond this they mostly wait for the interpreter's lock


def map_on_cores(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, with the threads that BLAS would use: each takes whole items instead."""
    from concurrent.futures import ThreadPoolExecutor

    blas = _blas()
    threads = min(max((pool["num_threads"] for pool in blas.info()), default=1), _MOST_THREADS)
    if threads == 1 or len(items) == 1:
        yield from map(function, items)
        return
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as executor:
        yield from executor.map(function, items)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
