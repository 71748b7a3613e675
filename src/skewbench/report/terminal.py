from skewbench.report.formats.terminal import answer_lines

__all__ = ["answer_lines"]
