# Every real dataset and every built-in technique. A stopped run resumes where it was.
name: full
title: Class imbalance on 24 real datasets
seeds: 5
detail: overview # no figures of single datasets, to keep the report small
datasets:
  - abalone_19
  - ada
  - ecoli_imu
  - flare_f
  - german_credit
  - glass_6
  - haberman
  - hiva
  - hypothyroid
  - libras_move
  - new_thyroid
  - page_blocks
  - page_blocks_5
  - pc1
  - pima
  - satimage
  - segment
  - spectf
  - sylva
  - us_crime
  - vehicle_van
  - wine_quality
  - yeast_10
  - yeast_me2
models: [logistic_regression, random_forest, xgboost]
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
