"""The built-in models and techniques."""

from dataclasses import dataclass, field
from typing import Any

OWN_MODEL = "own"


@dataclass(frozen=True)
class Method:
    target: str
    does: str
    paper: str = ""
    family: str = ""
    weakness: str = ""
    defaults: dict[str, Any] = field(default_factory=dict)
    quadratic: bool = False


MODELS = {
    "logistic_regression": Method(
        "sklearn.linear_model:LogisticRegression",
        "L2-penalised logistic regression.",
        defaults={"max_iter": 1000},
    ),
    "random_forest": Method(
        "sklearn.ensemble:RandomForestClassifier", "A forest of 100 trees.", "breiman2001"
    ),
    "xgboost": Method("xgboost:XGBClassifier", "100 rounds of gradient boosting.", "chen2016"),
    "decision_tree": Method("sklearn.tree:DecisionTreeClassifier", "One fully grown tree."),
    "hist_gradient_boosting": Method(
        "sklearn.ensemble:HistGradientBoostingClassifier",
        "Histogram gradient boosting, with early stopping off.",
        # Left on "auto", oversampling past 10,000 rows would switch it on for some techniques.
        defaults={"early_stopping": False},
    ),
    "knn": Method(
        "sklearn.neighbors:KNeighborsClassifier", "Five nearest neighbours.", quadratic=True
    ),
    "svm": Method(
        "sklearn.svm:SVC",
        "An RBF support vector machine; it gives no probabilities.",
        quadratic=True,
    ),
    "naive_bayes": Method("sklearn.naive_bayes:GaussianNB", "Gaussian naive Bayes."),
}
DEFAULT_MODELS = ("logistic_regression", "random_forest", "xgboost")

FAMILIES = ("baseline", "undersampling", "oversampling", "both", "ensemble", "costs", "plug-in")

TECHNIQUES = {
    "none": Method(
        "",
        "Fits the model to the training rows as they are.",
        family="baseline",
        weakness="Its default decision often misses most minority rows.",
    ),
    "always_majority": Method(
        "sklearn.dummy:DummyClassifier",
        "Answers the most common training class for every row.",
        family="baseline",
        weakness="It finds nothing: it is the floor that other scores are read against.",
        defaults={"strategy": "prior"},
    ),
    "tuned_threshold": Method(
        "",
        "Keeps the rows and moves the threshold, chosen by cross-validation on training rows.",
        "elkan2001",
        "baseline",
        "With few minority rows the chosen threshold is noisy.",
    ),
    "random_under": Method(
        "imblearn.under_sampling:RandomUnderSampler",
        "Removes majority rows at random.",
        "batista2004",
        "undersampling",
        "It throws data away, so results vary from seed to seed.",
    ),
    "near_miss": Method(
        "imblearn.under_sampling:NearMiss",
        "Keeps the majority rows that lie nearest to minority rows.",
        "mani2003",
        "undersampling",
        "The kept rows are not typical of their class, which can wreck the ranking.",
    ),
    "tomek_links": Method(
        "imblearn.under_sampling:TomekLinks",
        "Removes a majority row when it and a row of another class are mutual nearest neighbours.",
        "tomek1976",
        "undersampling",
        "It removes few rows, and sometimes none.",
        quadratic=True,
    ),
    "enn": Method(
        "imblearn.under_sampling:EditedNearestNeighbours",
        "Removes majority rows whose three nearest neighbours disagree with them.",
        "wilson1972",
        "undersampling",
        "It does not balance the classes, and can delete a whole one.",
        quadratic=True,
    ),
    "random_over": Method(
        "imblearn.over_sampling:RandomOverSampler",
        "Copies minority rows at random.",
        "batista2004",
        "oversampling",
        "Flexible models can memorise the copies.",
    ),
    "smote": Method(
        "imblearn.over_sampling:SMOTE",
        "Makes minority rows on the lines between minority neighbours.",
        "chawla2002",
        "oversampling",
        "An outlier draws a trail of new rows through the majority.",
    ),
    "borderline_smote": Method(
        "imblearn.over_sampling:BorderlineSMOTE",
        "Runs SMOTE from the minority rows that have mostly majority neighbours.",
        "han2005",
        "oversampling",
        "It does nothing when no row counts as borderline.",
    ),
    "svm_smote": Method(
        "imblearn.over_sampling:SVMSMOTE",
        "Runs SMOTE from the minority support vectors of an SVM.",
        "nguyen2011",
        "oversampling",
        "It is slow on large data, and can make fewer rows than asked.",
        quadratic=True,
    ),
    "adasyn": Method(
        "imblearn.over_sampling:ADASYN",
        "Runs SMOTE, with more new rows where majority neighbours are many.",
        "he2008",
        "oversampling",
        "It amplifies noise, and fails on separable or nearly balanced data.",
    ),
    "smote_nc": Method(
        "imblearn.over_sampling:SMOTENC",
        "Runs SMOTE, giving new rows the neighbours' most common categories.",
        "chawla2002",
        "oversampling",
        "It needs categorical columns, and rare categories get rarer.",
    ),
    "smote_tomek": Method(
        "imblearn.combine:SMOTETomek",
        "Runs SMOTE, then removes both rows of every Tomek link.",
        "batista2003",
        "both",
        "After SMOTE few links are left, so it is often just SMOTE.",
        quadratic=True,
    ),
    "smote_enn": Method(
        "imblearn.combine:SMOTEENN",
        "Runs SMOTE, then removes rows whose neighbours disagree with them.",
        "batista2004",
        "both",
        "Where classes overlap it clears out the majority, at a cost in precision.",
        quadratic=True,
    ),
    "balanced_random_forest": Method(
        "imblearn.ensemble:BalancedRandomForestClassifier",
        "Grows each tree of a forest on a balanced sample.",
        "chen2004",
        "ensemble",
        "Its probabilities overstate the minority.",
    ),
    "balanced_bagging": Method(
        "imblearn.ensemble:BalancedBaggingClassifier",
        "Bags ten trees, each fitted to an undersampled bootstrap.",
        "wang2009",
        "ensemble",
        "Ten trees give coarse scores, which limits the ranking.",
    ),
    "easy_ensemble": Method(
        "imblearn.ensemble:EasyEnsembleClassifier",
        "Averages ten AdaBoost models, each fitted to a balanced sample.",
        "liu2009",
        "ensemble",
        "Its scores crowd around one half and are poor probabilities.",
    ),
    "rus_boost": Method(
        "imblearn.ensemble:RUSBoostClassifier",
        "Boosts trees of depth 3, undersampling before each round.",
        "seiffert2010",
        "ensemble",
        "Boosting stops early when a round does no better than chance.",
        # The library's stumps at rate 1 stop after one or two of the 50 rounds.
        defaults={"learning_rate": 0.1, "max_depth": 3},
    ),
    "class_weight": Method(
        "",
        "Weights errors by class: balanced, or minority_weight to 1.",
        "elkan2001",
        "costs",
        "It inflates minority probabilities, and some models take no weights.",
    ),
    "weighted_loss": Method(
        "",
        "Gives XGBoost a log loss with minority errors weighted (balanced, or minority_weight).",
        "wang2020",
        "costs",
        "It inflates minority probabilities, as class weights do.",
    ),
    "focal_loss": Method(
        "",
        "Gives XGBoost a log loss that discounts easy rows (gamma 2; minority_weight 1).",
        "lin2017",
        "costs",
        "Its outputs are pulled towards one half.",
    ),
}
DEFAULT_TECHNIQUES = (
    "always_majority",
    "tuned_threshold",
    "class_weight",
    "random_under",
    "random_over",
    "smote",
    "balanced_random_forest",
)


def family_of(use: str) -> str:
    return TECHNIQUES[use].family if use in TECHNIQUES else "plug-in"
