"""Reports made in memory, and ways to read them."""

import re

from skewbench.report.pages import render_pages
from skewbench.tables.combining import table_files


def pages_of(study, cards, tables):
    """With no figures, which take most of a report's time."""
    pages = render_pages(study, cards, [], table_files(study, tables), "0123456789abcdef")
    return {name: page.decode() for name, page in pages.items()}


def numbers(*texts):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", " ".join(texts))]


def rows_of(sheet):
    """The visible rows of a table, each as the texts of its visible cells."""
    return sheet.evaluate(
        """(sheet) => [...sheet.querySelectorAll("tbody tr")]
            .filter((row) => row.checkVisibility())
            .map((row) => [...row.cells]
                .filter((cell) => cell.checkVisibility() && !cell.matches(".plot"))
                .map((cell) => cell.textContent.trim()))"""
    )
