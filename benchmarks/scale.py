"""Time a whole report on data the size of the card-fraud set, and on multiples of it."""

import argparse
import tempfile
from pathlib import Path

from measuring import run_study

ROWS, MINORITY = 284_807, 492


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("multiples", type=float, nargs="*", default=[1, 10])
    for multiple in parser.parse_args().multiples:
        rows = round(ROWS * multiple)
        params = {"rows": rows, "features": 30, "ratio": ROWS / MINORITY - 1, "overlap": 0.3}
        study = {
            "name": "scale",
            "seeds": 3,
            "datasets": [{"name": "gaussians", "params": params}],
            "models": ["logistic_regression", "xgboost"],
            "techniques": ["random_under", "smote", "class_weight", "tuned_threshold"],
        }
        with tempfile.TemporaryDirectory() as empty:
            cost = run_study(Path(empty), study)
            page = Path(empty, "reports/scale/index.html").stat().st_size
        print(f"{rows:,} rows: {cost}; the page has {page / 1e6:.2f} MB", flush=True)


if __name__ == "__main__":
    main()
