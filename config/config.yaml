# The default study. docs/study.md has every key; `skewbench list` has the built-in names.
name: default # the report goes to reports/default/
title: Class imbalance on six datasets
seeds: 5 # 0 to 4, given to samplers and models alike
metric: average_precision # the one that verdicts and ranks lead with
split: {test_size: 0.3, seed: 42}
datasets:
  - blobs
  - classification20
  - german_credit
  - hypothyroid # categories and missing values
  - page_blocks
  - yeast_me2
models: [logistic_regression, random_forest, xgboost]
# `none`, the baseline, is always run.
techniques:
  - always_majority
  - tuned_threshold
  - random_under
  - near_miss
  - tomek_links
  - enn
  - random_over
  - smote
  - borderline_smote
  - svm_smote
  - adasyn
  - smote_nc
  - smote_tomek
  - smote_enn
  - balanced_random_forest
  - balanced_bagging
  - easy_ensemble
  - rus_boost
  - class_weight
  - {name: weighted_loss, models: [xgboost]}
  - {name: focal_loss, models: [xgboost]}
