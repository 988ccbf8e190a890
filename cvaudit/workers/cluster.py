"""Work on a Dask cluster. TLS is set up by Dask's own configuration, which a tls:// address brings into play."""

import logging
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any, TypeVar

from cvaudit.errors import CvauditError
from cvaudit.version import __version__
from cvaudit.workers.threads import one_thread

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 5
WAIT_FOR_WORKER_SECONDS = 60  # long enough for a cluster to start or replace one
CHECK_EVERY_SECONDS = 5  # whether any worker is left, while a result is awaited
ANSWER_SECONDS = 60  # a scheduler that is silent for this long is taken for lost

_DASK_LOGGERS = (
    "distributed.client",
    "distributed.core",
    "distributed.batched",
    "distributed.utils",
    "tornado.application",
    "asyncio",
)


def on_cluster(address: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    place = f"scheduler {address}"
    with _without_dask_logs(), closing(_connect(address, place)) as client:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            _require_workers(client, place)
            futures = deque(_submit(client, work, items))
            while futures:
                # Dask frees a result once its future is dropped.
                yield _awaited(futures.popleft(), client, place)
        except KilledWorker:
            raise CvauditError(place, "One piece of work kept killing workers.", "Give them more memory.") from None
        except Exception as error:
            # Dask raises errors of many types on a client that has lost its scheduler.
            if isinstance(error, CommClosedError | CancelledError) or client.status != "running":
                raise _lost(place) from None
            raise


def _lost(place: str) -> CvauditError:
    return CvauditError(place, "The connection was lost.", "Check the cluster, and run again.")


@contextmanager
def _without_dask_logs() -> Iterator[None]:
    """Dask logs each failure with its traceback, which may quote a cell. The error that is raised says enough."""
    with ExitStack() as stack:
        for name in _DASK_LOGGERS:
            logger = logging.getLogger(name)
            logger.addFilter(_drop)
            stack.callback(logger.removeFilter, _drop)
        yield


def _drop(_record: logging.LogRecord) -> bool:
    return False


def _connect(address: str, place: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise CvauditError(place, "Dask is not installed.", "Run: pip install 'cvaudit[dask]'") from None

    class TidyClient(Client):
        """Dask may leave a failed client open. If it is collected while the next one starts, both hang."""

        def start(self, **settings: Any) -> None:
            try:
                super().start(**settings)
            except BaseException:
                self.close()
                raise

    try:
        return TidyClient(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, AssertionError):
        remedy = "Check the address and that the scheduler is running; for tls://, check Dask's TLS settings too."
        raise CvauditError(place, "The Dask scheduler cannot be reached.", remedy) from None


def _require_workers(client: Any, place: str) -> None:
    try:
        client.wait_for_workers(1, timeout=WAIT_FOR_WORKER_SECONDS)
    except TimeoutError:
        raise CvauditError(place, "The cluster has no workers.", "Start some with 'dask worker'.") from None
    # A lambda travels by value, so it runs even where cvaudit is absent.
    replies = client.run(lambda: __import__("cvaudit").__version__, on_error="return")
    for reply in replies.values():
        has_left = isinstance(reply, OSError)  # the worker went away while it was being asked
        if reply != __version__ and not has_left:
            raise CvauditError(place, f"A worker lacks cvaudit {__version__}.", "Install that version on every worker.")


def _submit(client: Any, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Any]:
    """The work and its data travel once, as a task: unlike scattered data, that survives the loss of a worker."""
    with warnings.catch_warnings(action="ignore"):  # Dask warns of a large task
        shared_work = client.submit(_wrapped(work), pure=False)
    wrapped_items = [_wrapped(item) for item in items]
    return client.map(_with_limited_threads, [shared_work] * len(items), wrapped_items, pure=False)


def _wrapped(value: Item) -> Callable[[], Item]:
    """A function that returns the value. Dask would otherwise look inside it for tasks of its own."""
    return partial(_same, value)


def _same(value: Item) -> Item:
    return value


def _with_limited_threads(work: Callable[[Item], Result], wrapped_item: Callable[[], Item]) -> Result:
    with one_thread():
        return work(wrapped_item())


def _awaited(future: Any, client: Any, place: str) -> Any:
    """Dask itself would wait for ever on a cluster whose workers have all gone."""
    while True:
        try:
            return future.result(timeout=CHECK_EVERY_SECONDS)
        except TimeoutError:
            if future.status == "error":  # the work itself raised it
                raise
        try:
            has_workers = client.nthreads(callback_timeout=ANSWER_SECONDS)
        except OSError:  # which a timeout is too
            raise _lost(place) from None
        if not has_workers:
            _require_workers(client, place)
