"""Writes made-up hospital admissions, and a few new ones without their outcomes."""

import numpy as np
import pandas as pd

ROWS, PATIENTS, NEW = 2050, 1300, 50
rng = np.random.default_rng(0)
patient = rng.integers(PATIENTS, size=ROWS)
age = rng.normal(68, 13, PATIENTS).clip(18, 99).round()[patient]
lactate, crp = rng.lognormal(0.5, 0.5, ROWS), rng.lognormal(3.8, 1, ROWS)
admissions = pd.DataFrame(
    {
        "mrn": [f"H{number:05}" for number in patient],
        "sex": rng.choice(["female", "male"], PATIENTS)[patient],
        "age": age,
        "ward": rng.choice(["medical", "surgical", "cardiac"], ROWS),
        "systolic": rng.normal(125, 22, ROWS).round(),
        "lactate": np.where(rng.random(ROWS) < 0.25, np.nan, lactate.round(1)),
        "crp": [">200" if value > 200 else round(value, 1) for value in crp],
    }
)
log_odds = 0.06 * age + 0.8 * lactate + 0.005 * crp - 0.03 * admissions.systolic - 5.3
admissions[-NEW:].to_csv("new_admissions.csv", index=False)
admissions["died"] = np.where(rng.logistic(size=ROWS) < log_odds, "yes", "no")
admissions[:-NEW].to_excel("admissions.xlsx", index=False)
