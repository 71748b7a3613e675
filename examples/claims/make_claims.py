"""Writes claims.csv: made-up insurance claims, with text labels, categories and empty cells."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 1500
rng = np.random.default_rng(0)
claims = pd.DataFrame(
    {
        "claim_id": [f"C{number:05}" for number in range(ROWS)],
        "customer": [f"K{number:03}" for number in rng.integers(900, size=ROWS)],
        "amount": rng.lognormal(7, 0.8, ROWS).round(2),
        "days_insured": rng.integers(1, 2000, ROWS),
        "channel": rng.choice(["agent", "phone", "web"], ROWS),
        "police_report": rng.choice(["yes", "no"], ROWS),
    }
)
log_odds = (
    1.6 * (np.log(claims.amount) - 7)
    - claims.days_insured / 700
    + (claims.channel == "web")
    + (claims.police_report == "no")
    - 3
)
claims["is_fraud"] = np.where(rng.logistic(size=ROWS) < log_odds, "fraud", "genuine")
for column in ("amount", "channel"):
    claims.loc[rng.random(ROWS) < 0.04, column] = None
claims.to_csv(Path(__file__).with_name("claims.csv"), index=False)
