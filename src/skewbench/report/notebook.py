from skewbench.report.formats.html import answer_html

__all__ = ["answer_html"]
