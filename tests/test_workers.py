import os
import socket
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest

from cvaudit import CvauditError
from cvaudit.workers import Workers
from tests.model.harness import small
from tests.support import command


def process(item):
    return item, os.getpid()


def blas_threads(_):
    from threadpoolctl import threadpool_info

    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def refuse(item):
    if item == 3:
        raise CvauditError("here", "A cause.", "A remedy.")


def die_once(marker, item):
    if item == 5 and not marker.exists():
        marker.touch()
        os._exit(1)
    time.sleep(0.01)
    return item


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr("cvaudit.workers.dispatch.WORTH_STARTING", 0)
    return Workers(jobs=2)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as running:
        yield Workers(scheduler=running.scheduler_address)


@pytest.fixture(params=["eager", "cluster"])
def elsewhere(request):
    return request.getfixturevalue(request.param)


def test_a_small_job_starts_no_process():
    assert list(Workers(jobs=2).map(process, range(5))) == [(item, os.getpid()) for item in range(5)]


def test_small_jobs_start_processes_when_there_are_many():
    *_, (_, last_process) = Workers(jobs=2, similar_tasks=10**12).map(process, range(5))
    assert last_process != os.getpid()


def test_results_come_back_in_order(elsewhere):
    items, processes = zip(*elsewhere.map(process, range(40)), strict=True)
    assert items == tuple(range(40)) and processes[-1] != os.getpid()
    assert list(elsewhere.map(blas_threads, range(4))) == [{1}] * 4


def test_a_stream_keeps_its_order_and_labels(elsewhere):
    labelled = [(f"item {number}", -number) for number in range(20)]
    assert list(elsewhere.stream(abs, labelled)) == [(label, -item) for label, item in labelled]


def test_a_stream_is_read_only_as_it_is_needed():
    items = ((number, number) for number in range(100))
    results = Workers(jobs=2).stream(abs, items)
    assert next(results) == (0, 0)
    assert next(items) == (3, 3)


def test_large_arrays_reach_a_process_without_a_file(eager):
    arrays = [np.ones(1_000_000)] * 3
    assert list(eager.map(lambda array: type(array), arrays)) == [np.ndarray] * 3  # an array from a file is a np.memmap


def test_an_error_comes_back_as_itself(elsewhere):
    with pytest.raises(CvauditError, match=r"here: A cause\. A remedy\."):
        list(elsewhere.map(refuse, range(6)))


def test_the_numbers_do_not_depend_on_the_workers(elsewhere):
    study = {
        "bootstrap": 10,
        "model": {"kind": "lasso", "folds": 3},
        "missing": {"method": "mice"},
        "validation": {"clusters": "site"},
    }
    here, there = small(**study), small(**study, options={"workers": elsewhere})
    assert (here.performance, here.model, here.clusters) == (there.performance, there.model, there.clusters)


def test_a_cluster_survives_a_killed_worker(cluster, tmp_path):
    assert list(cluster.map(partial(die_once, tmp_path / "died"), range(30))) == list(range(30))
    assert (tmp_path / "died").exists()


def test_a_dead_local_process_is_explained(eager, tmp_path):
    with pytest.raises(CvauditError, match="worker process died"):
        list(eager.map(partial(die_once, tmp_path / "died"), range(30)))


def event_loops():
    return {thread for thread in threading.enumerate() if thread.name == "IO loop"}


def test_a_cluster_over_tls(tmp_path):
    distributed = pytest.importorskip("distributed")
    import dask

    security = distributed.Security.temporary()
    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    key.write_text(security.tls_client_key, encoding="ascii")
    certificate.write_text(security.tls_client_cert, encoding="ascii")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True, "security": security}
    settings = {"ca-file": certificate, "client.cert": certificate, "client.key": key}
    with distributed.LocalCluster(n_workers=1, protocol="tls://", **options) as running:
        secure = Workers(scheduler=running.scheduler_address)
        before = event_loops()
        with pytest.raises(CvauditError, match="TLS settings"):
            list(secure.map(abs, [-1]))
        assert event_loops() <= before  # a client that is left open can hang the next one
        with dask.config.set({f"distributed.comm.tls.{name}": str(path) for name, path in settings.items()}):
            assert list(secure.map(abs, [-1, -2])) == [1, 2]


def test_an_unreachable_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("cvaudit.workers.cluster.CONNECT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(CvauditError, match=r"127\.0\.0\.1.*cannot be reached"):
            list(Workers(scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}").map(abs, [1]))


def test_without_dask_the_install_line_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CvauditError, match=r"cvaudit\[dask\]"):
        list(Workers(scheduler="never dialled").map(abs, [1]))


# Ends the scheduler, which the test itself started, once the first result is back.
LOSE_THE_SCHEDULER = """
import os, signal, time, cvaudit
from cvaudit.workers import Workers

def work(_):
    for _ in Workers(scheduler={address!r}).map(time.sleep, [0.0, 10_000]):
        os.kill({pid}, signal.{name})

cvaudit.log = work
"""
A_SCHEDULER = """
import asyncio, signal
from distributed import Scheduler, Worker

async def serve():
    async with Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0") as scheduler:
        async with Worker(scheduler.address, host="127.0.0.1", nthreads=2, dashboard_address="127.0.0.1:0"):
            print(scheduler.address, flush=True)
            await scheduler.finished()

signal.signal(signal.SIGINT, signal.default_int_handler)
asyncio.run(serve())
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT", "SIGSTOP"], ids=["gone", "shut down", "silent"])
def test_a_lost_scheduler_is_one_line_and_no_traceback(name):
    pytest.importorskip("distributed")
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", A_SCHEDULER], text=True, **quiet) as scheduler:
        try:
            address = scheduler.stdout.readline().strip()
            impatient = "import cvaudit.workers.cluster as c; c.ANSWER_SECONDS = c.CHECK_EVERY_SECONDS = 2\n"
            prelude = impatient + LOSE_THE_SCHEDULER.format(address=address, pid=scheduler.pid, name=name)
            done = command("log", prelude=prelude)
        finally:
            scheduler.kill()
    message = f"cvaudit: scheduler {address}: The connection was lost. Check the cluster, and run again.\n"
    assert (done.returncode, done.stderr) == (2, message)
