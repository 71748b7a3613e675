# What each technique does, on data small enough to draw.
name: walkthrough
title: A walk through class imbalance
lesson: blobs # the report opens with a picture of each technique on this dataset
seeds: [42]
metric: balanced_accuracy
datasets:
  - {name: blobs, scale: false, split: {test_size: 0.3, seed: 42, stratify: false}}
  - classification20
  - blobs3
models:
  - logistic_regression
  - name: liblinear
    title: logistic regression (liblinear)
    use: logistic_regression
    params: {solver: liblinear}
    datasets: [blobs, classification20] # this solver takes two classes only
  - name: small_xgboost
    title: small XGBoost
    use: xgboost
    params: {n_estimators: 10, max_depth: 3, learning_rate: 0.1}
techniques:
  - {name: always_majority, against: logistic_regression}
  - {name: balanced_random_forest, against: logistic_regression}
  - {name: tuned_threshold, models: &linear [logistic_regression]}
  - {name: random_under, models: *linear}
  - {name: near_miss, models: *linear}
  - {name: tomek_links, models: *linear}
  - {name: random_over, models: *linear}
  - {name: smote, models: *linear}
  - {name: adasyn, models: *linear}
  - {name: smote_tomek, models: *linear}
  - {name: smote_enn, models: *linear}
  - {name: class_weight, models: *linear}
  # Each sweep gets a dial figure.
  - name: smote_k
    title: SMOTE with k neighbours
    use: smote
    sweep: {k_neighbors: [1, 5, 15]}
    models: *linear
  - name: weight
    title: chosen class weight
    use: class_weight
    sweep: {minority_weight: [1, 5, 10, 50]}
    models: [liblinear]
  - name: loss
    title: custom loss
    use: weighted_loss
    sweep: {minority_weight: [1, 5, 10, 50]}
    models: [small_xgboost]
