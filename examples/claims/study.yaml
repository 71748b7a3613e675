# In this folder: skewbench run study.yaml
name: claims
seeds: 3
costs: {false_negative: 20, false_positive: 1}
datasets:
  - {name: claims, path: claims.csv, target: is_fraud, group: customer}
models: [logistic_regression, xgboost]
baselines: [smote] # verdicts against smote, as well as against none
techniques:
  - tuned_threshold
  - smote
  - {name: jitter, use: "jitter.py:JitterSampler", sweep: {spread: [0.1, 0.5]}}
