"""Running other people's code in a child process, so that a hang or a crash is only a result."""

import math
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Lost:
    reason: str
    timed_out: bool = False


class Fatal(BaseException):
    """Ends the job. It is no Exception, so that it is never caught as a mere failed fit."""


def run_isolated(
    work: Callable[[Task], Result], tasks: Sequence[Task], time_limit: float
) -> Iterator[Result | Lost]:
    """One result a task, in order. One child does them all, unless it has to be replaced."""
    context = multiprocessing.get_context("fork")
    done, crashed_at = 0, -1
    while done < len(tasks):
        receiver, sender = context.Pipe(duplex=False)
        arguments = (work, tasks[done:], sender, receiver, time_limit)
        child = context.Process(target=_serve, args=arguments)
        child.start()
        sender.close()
        try:
            while done < len(tasks) and receiver.poll(time_limit):
                if isinstance(result := receiver.recv(), Fatal):
                    raise result
                yield result
                done += 1
            if done < len(tasks):
                reason = f"It ran past the time limit of {time_limit:g} s: raise time_limit."
                yield Lost(reason, timed_out=True)
                done += 1
        except EOFError:
            child.join()
            # The first death may have come from outside, so only a second one is a result.
            if crashed_at == done:
                yield Lost(_death(child.exitcode or 0))
                done += 1
            else:
                crashed_at = done
        finally:
            child.kill()
            child.join()
            receiver.close()


def _death(status: int) -> str:
    how = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with {status}"
    return f"Its process {how}, twice: look for a crash or a lack of memory."


def _serve(
    work: Callable[[Any], Any],
    tasks: Sequence[Any],
    sender: Connection,
    receiver: Connection,
    time_limit: float,
) -> None:
    receiver.close()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for task in tasks:
        signal.alarm(math.ceil(time_limit) + 5)  # ends a hang even if the parent has been killed
        try:
            result = work(task)
        except Fatal as error:
            result = error
        sys.stdout.flush()
        sender.send(result)
