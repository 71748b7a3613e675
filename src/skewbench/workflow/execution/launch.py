"""`launch.py SCRIPT ARGUMENTS` runs a rule's script: in the warm process if there is one.

Every job starts this file, so it imports as little as it can.
"""

import os
import socket
import sys

SOCKET_VARIABLE = "SKEWBENCH_WARM"
SAME_EVERYWHERE = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **{"VECLIB_MAXIMUM_THREADS": "1", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC"},
    # Jobs fork, which is safe only with one thread, and pyarrow's allocator would start another.
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}


def launch(words: list[str]) -> int:
    with socket.socket(socket.AF_UNIX) as connection:
        address = os.environ.get(SOCKET_VARIABLE)
        if not address or connection.connect_ex(address):
            from skewbench.kernels import pin_kernels

            pin_kernels()
            return run_script(words)
        message = b"\0".join(map(os.fsencode, [os.getcwd(), *words]))
        socket.send_fds(connection, [len(message).to_bytes(8)], [1, 2])
        connection.sendall(message)
        return int(connection.recv(16) or 1)


def run_script(words: list[str]) -> int:
    sys.argv = words
    with open(words[0], "rb") as script:
        code = compile(script.read(), words[0], "exec")
    try:
        exec(code, {"__name__": "__main__"})
    except SystemExit as stop:
        return int(bool(stop.code))
    return 0


if __name__ == "__main__":
    sys.exit(launch(sys.argv[1:]))
