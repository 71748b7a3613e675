"""A process that imports the libraries once, and forks a fresh copy of itself for each local job.

Imports take longer than most jobs' fits. Results are the same with or without it.
"""

import gc
import json
import os
import select
import shutil
import signal
import socket
import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from skewbench.workflow.launch import pin_blas_kernel, run_job


@dataclass(frozen=True)
class Worker:
    pid: int
    connection: socket.socket  # readable once Snakemake's side of the job is stopped
    ended: int  # readable once the worker has ended

    def finish(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)  # with whatever it started
        failed = os.waitpid(self.pid, 0)[1] != 0
        with self.connection, suppress(OSError):
            self.connection.sendall(b"1" if failed else b"0")
        os.close(self.ended)


def serve(listener: socket.socket, modules: list[str]) -> None:
    pin_blas_kernel()
    gc.disable()
    for module in modules:
        import_module(module)
    gc.freeze()
    gc.enable()
    workers: list[Worker] = []
    while True:
        watched = [fd for worker in workers for fd in (worker.connection.fileno(), worker.ended)]
        ready = select.select([0, listener.fileno(), *watched], [], [])[0]
        # Standard input closes when Snakemake ends, however it ends.
        for worker in list(workers):
            if {0, worker.connection.fileno(), worker.ended}.intersection(ready):
                worker.finish()
                workers.remove(worker)
        if 0 in ready:
            shutil.rmtree(Path(listener.getsockname()).parent, ignore_errors=True)
            return
        if listener.fileno() in ready:
            workers.append(_start(listener, workers))


def _start(listener: socket.socket, others: list[Worker]) -> Worker:
    connection, _ = listener.accept()
    message, streams, _, _ = socket.recv_fds(connection, 8192, 2)
    ended, alive = os.pipe()
    if not (pid := os.fork()):
        for inherited in (listener, connection, *(other.connection for other in others)):
            inherited.close()
        # Its own children must not hold the pipe open after it.
        held = [alive]
        os.register_at_fork(after_in_child=lambda: os.close(held.pop()) if held else None)
        _work(message, streams)
    with suppress(OSError):
        os.setpgid(pid, pid)
    for fd in (alive, *streams):
        os.close(fd)
    return Worker(pid, connection, ended)


def _work(message: bytes, streams: list[int]) -> NoReturn:
    status = 1
    try:
        os.setpgid(0, 0)
        for number, stream in enumerate([os.open(os.devnull, os.O_RDONLY), *streams]):
            os.dup2(stream, number)
        status = run_job(json.loads(message))
        sys.stdout.flush()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
    os._exit(0)  # unloading the libraries would add a third of a second to every run
