"""The answer, as the few plain lines that a run prints."""

from collections.abc import Mapping

import pandas as pd

from skewbench.data.card import Card
from skewbench.report.escaping import printable
from skewbench.report.focus import Focus
from skewbench.report.leaderboard import Leaderboard
from skewbench.report.learning import LearningCurve
from skewbench.report.pooled import Pooled
from skewbench.report.sentences import Sentences
from skewbench.study.schema import Study
from skewbench.tables.lookup import Results

_MOST_DATASETS = 8


def answer_lines(
    study: Study, cards: Mapping[str, Card], tables: Mapping[str, pd.DataFrame]
) -> list[str]:
    """Failed fits are left to the caller, which has their reasons."""
    pooled = Pooled(Results(study, cards, tables))
    say = Sentences(pooled.design)
    if len(cards) == 1 and not pooled.advised:
        lines = [say.leaderboard.no_recommendation()]
    elif len(cards) == 1:
        (answer,) = pooled.answers
        macros = ("headline", "support", "in_use", "expected", "before_use", "caution")
        lines = [getattr(say.answer, macro)(answer) for macro in macros]
        lines.append(say.answer.identifiers(answer))
        curve = LearningCurve(say, answer.results)
        if curve.has_steps:
            lines.append(say.learning.more_data(curve, "cost" if study.costs else study.metric))
        lines.append(say.learning.gaps(curve))
    else:
        lines = [say.across.opening(pooled)]
        if not pooled.leads_with_datasets:
            lines += [say.across.in_brief(pooled, name) for name in pooled.design.questions]
        if len(pooled.advised) <= _MOST_DATASETS:
            lines += [say.answer.in_brief(answer) for answer in pooled.advised]
        lines += [say.answer.on_columns(answer) for answer in pooled.own]
    if study.extends:
        board = Leaderboard(say, pooled)
        lines[:0] = [say.leaderboard.standing(board), say.leaderboard.origins(board.origins)]
    if study.focus:
        focus, metric = Focus(say, pooled), study.metric
        lines[:0] = [
            say.focus.headline(focus, metric),
            *(say.focus.on_model(focus, metric, model) for model in focus.models),
            say.focus.other_metrics(focus),
            say.focus.caveats(focus, metric),
        ]
    return [printable(line) for line in lines if line]
