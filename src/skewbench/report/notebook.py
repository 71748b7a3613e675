"""The answer, as a fragment of HTML for Jupyter."""

from collections.abc import Mapping

import pandas as pd

from skewbench.data.card import Card
from skewbench.report.across import Across
from skewbench.report.figures.palette import FOCUS, SERIES_COLOURS
from skewbench.report.focus import Focus
from skewbench.report.formats import environment
from skewbench.report.leaderboard import Leaderboard
from skewbench.report.pooled import Pooled
from skewbench.report.scores import ScoreSheets
from skewbench.report.sentences import Sentences
from skewbench.study.schema import Study
from skewbench.tables.lookup import Results


def answer_html(study: Study, cards: Mapping[str, Card], tables: Mapping[str, pd.DataFrame]) -> str:
    """It has no script, and its styles reach nothing outside it."""
    results = Results(study, cards, tables)
    say, pooled = Sentences(results.design), Pooled(results)
    board = Leaderboard(say, pooled) if study.extends else None
    if board:
        sheet = board.in_short(study.metric)
    elif len(cards) == 1:
        sheet = ScoreSheets(say, results.datasets[0]).on_page(results.design.opening_metric)
    else:
        sheet = Across(say, pooled).recommendations()
    template = environment("html").get_template("html/notebook.html")
    return template.render(
        study=study,
        say=say,
        pooled=pooled,
        sheet=sheet,
        board=board,
        focus=Focus(say, pooled) if study.focus else None,
        focus_colour=FOCUS,
        models={name: n for n, name in enumerate(results.design.models)},
        colours=SERIES_COLOURS,
    )
