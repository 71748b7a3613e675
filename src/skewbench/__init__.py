"""Compare ways of handling class imbalance, with honest intervals and a reproducible report."""

from pathlib import Path

__version__ = "0.1.0"

PACKAGE = Path(__file__).parent
# A wheel carries the Snakefile, rules, scripts and templates inside the package.
HOME = PACKAGE / "home" if (PACKAGE / "home").is_dir() else PACKAGE.parents[1]
