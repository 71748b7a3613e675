# The default study. docs/study.md has every key; `skewbench list` has the built-in names.
name: default # the report goes to reports/default/
title: Class imbalance on seven datasets
seeds: 3 # 0 to 2, given to samplers and models alike
metric: average_precision # the one that verdicts and ranks lead with
split: {test_size: 0.3, seed: 42}
datasets: # each real one has a source of its own, and 45 or more minority rows to test on
  - blobs # small and flat, for the pictures
  - ada
  - german_credit
  - hypothyroid # categories and missing values
  - page_blocks
  - pima
  - wine_quality # the rarest minority here, under 4%
models: [logistic_regression, random_forest, xgboost]
# `none`, the baseline, is always run. These are some of each family; full.yaml has them all.
techniques:
  - always_majority
  - tuned_threshold
  - random_under
  - enn
  - random_over
  - smote
  - borderline_smote
  - adasyn
  - smote_enn
  - balanced_random_forest
  - balanced_bagging
  - easy_ensemble
  - rus_boost
  - class_weight
  - {name: weighted_loss, models: [xgboost]}
  - {name: focal_loss, models: [xgboost]}
