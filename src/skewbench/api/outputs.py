"""Which files `--output` may replace: an earlier output of the same command, and little else."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from skewbench.errors import UserError
from skewbench.files import checksum, replacing


def refuse_to_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Not even with --force."""
    if not output.exists():
        return
    if not output.is_file():
        raise UserError(f"{output} is a folder or a device. Give a file's name to write to.")
    if any(path.exists() and output.samefile(path) for path in inputs):
        raise UserError(f"{output} is one of the files to read. Choose another name to write to.")


def require_earlier_output(output: Path, command: str, is_earlier: Callable[[], bool]) -> None:
    if output.exists() and output.stat().st_size and not is_earlier():
        raise UserError(
            f"{output} exists, and is not as `skewbench {command}` left it. Choose another name, "
            "or replace it with --force (in Python, force=True)."
        )


@contextmanager
def own_table(output: Path, command: str, force: bool) -> Iterator[None]:
    """Around the work that writes a table.

    Its columns cannot tell an output from one that the user has since labelled or corrected, so
    its checksum is kept in a hidden file beside it.
    """
    receipt = output.with_name(f".{output.name}.skewbench")

    def as_it_is() -> bytes:
        return f"{command} {checksum(output)}\n".encode()

    if not force:
        require_earlier_output(
            output, command, lambda: receipt.is_file() and receipt.read_bytes() == as_it_is()
        )
    yield
    with replacing(receipt) as file:
        file.write(as_it_is())
