"""What the commands add to their messages where some of a study's scores are published ones."""

from skewbench.study.schema import Study


def on_verifying(study: Study) -> list[str]:
    said = (
        "The published scores were compared with {}, and only a sample and the baselines were "
        "refitted. To refit the rest, verify that report."
    )
    return [said.format(study.extends.report)] if study.extends else []


def on_predictions(study: Study) -> list[str]:
    said = "Only added methods and their baselines have any; {} has the rest."
    return [said.format(study.extends.report)] if study.extends else []


def on_not_fitted(study: Study, dataset: str, technique: str, model: str) -> str:
    assert study.extends
    return (
        f"{technique} with {model} was not fitted on {dataset}: only its scores are published "
        f"in {study.extends.report}. Ask that report for its predictions, or add {technique} to "
        "this study's baselines."
    )
