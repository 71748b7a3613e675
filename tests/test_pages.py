"""One report, full of awkward text, read back from every format."""

import csv
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import build, claims, one, program, table
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright
from ruamel.yaml import YAML

SCRIPT, BAR, SIGNS, FORMULA = "<script>", "a|b", "50%_&$x$", "=1+1"
TITLE = "<script>alert(1)</script> \\input{x} *é* 漢 #1 $\\bad$"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    data = claims(labels=(FORMULA, SCRIPT)).drop(columns="region")
    data["leak"] = np.where(data.label == FORMULA, "x", "y")
    data.to_csv(folder / "leaky.csv", index=False)
    data.drop(columns="leak").rename(columns={"amount": SIGNS, "age": FORMULA}).to_csv(
        folder / "d.csv", index=False
    )
    return build(
        folder,
        "all",
        title=TITLE,
        authors=[SIGNS],
        costs={"false_negative": 5, "false_positive": 1},
        datasets=[
            {"name": SIGNS, "path": "d.csv", "target": "label"},
            {"path": "leaky.csv", "target": "label"},
        ],
        models=["logistic_regression", {"name": SCRIPT, "use": "naive_bayes"}],
        techniques=[
            {"name": BAR, "use": "smote"},
            {"name": FORMULA, "use": "random_under"},
            "class_weight",
        ],
    )


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )


def expected_cells(report, metric):
    """For each method on the awkward dataset, its score and its difference, from the CSV files."""
    tables = (table(report, name) for name in ("summary", "comparisons"))
    summary, gaps = (t[(t.dataset == SIGNS) & (t.metric == metric)] for t in tables)
    cells = {}
    for r in summary.itertuples():
        numbers = [r.mean, r.low, r.high]
        if r.technique != "none":
            gap = one(gaps, technique=r.technique, model=r.model)
            numbers += [gap.difference, gap.low, gap.high]
        cells[r.technique.removeprefix("'"), r.model] = pytest.approx(numbers, abs=0.000501)
    assert len(cells) == 8
    return cells


def numbers(*cells):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", " ".join(cells))]


def test_the_page_sorts_and_switches_offline_with_the_tables_numbers(report, browser):
    page, troubles, requests = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda trouble: troubles.append(trouble))
    page.on("request", lambda request: requests.append(request.url))
    page.goto((report / "index.html").as_uri())
    scores = page.locator(".dataset table").first

    def rows():
        return [
            row.locator("td:visible").all_inner_texts()
            for row in scores.locator("tbody tr:visible").all()
        ]

    for metric in ("average_precision", "recall"):
        page.select_option("#metric", metric)
        assert {(r[0], r[1]): numbers(*r[2:4]) for r in rows()} == expected_cells(report, metric)
    for descending in (True, False):
        scores.get_by_role("button", name="Recall").click()
        recalls = [numbers(row[2])[0] for row in rows()]
        assert recalls == sorted(recalls, reverse=descending) != recalls[::-1]
    page.select_option("#model", label=SCRIPT)
    assert [row[1] for row in rows()] == [SCRIPT] * 4
    assert page.inner_text("h1") == TITLE
    assert "'leak' alone predicts" in page.inner_text("#answer .warning")
    assert page.evaluate("[...document.images].every((i) => i.alt && i.naturalWidth)")
    assert troubles == []
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_the_page_reads_on_a_phone_without_javascript(report, browser):
    page = browser.new_page(java_script_enabled=False, viewport={"width": 390, "height": 800})
    page.goto((report / "index.html").as_uri())
    assert page.locator(".dataset th:visible").all_inner_texts()[2] == "Average precision"
    assert not page.locator("#choices").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_markdown_has_the_tables_numbers_and_the_users_text(report):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    html = parser.render((report / "report.md").read_text(encoding="utf-8"))
    root = ElementTree.fromstring(f"<root>{html}</root>")
    assert "".join(root.find("h1").itertext()) == TITLE
    assert root.find(".//script") is None
    scores = next(d for d in root.iter("details") if d[0].text == "Scores and verdicts")
    rows = [["".join(cell.itertext()) for cell in row] for row in scores.find(".//tbody")]
    assert {(r[0], r[1]): numbers(*r[2:4]) for r in rows} == expected_cells(
        report, "average_precision"
    )
    assert all((report / image.get("src")).is_file() for image in root.iter("img"))


def test_latex_has_the_tables_numbers(report):
    (file,) = report.glob("latex/scores-50*-logistic_regression.tex")
    body = (
        file.read_text(encoding="utf-8").partition("\\midrule\n")[2].replace("\\ensuremath{-}", "-")
    )
    body = body.replace("\\textbar{}", "|").replace("\\_", "_")
    rows = [line.split(" & ") for line in body.splitlines()[:-2]]
    expected = {
        t: n
        for (t, model), n in expected_cells(report, "average_precision").items()
        if model != SCRIPT
    }
    assert {row[0]: numbers(*row[1:]) for row in rows} == expected


def test_latex_macros_and_references_compile(report, tmp_path):
    pdflatex, bibtex = program("pdflatex"), program("bibtex")
    folder = shutil.copytree(report, tmp_path / "report") / "latex"
    names = "{leaky}{class_weight}{logistic_regression}{mean_predicted}"
    quoting = rf"\skewscore{names} \skewverdict{names.replace('mean_predicted', 'recall')}"
    example = (folder / "example.tex").read_text(encoding="utf-8")
    shown = (
        rf"\sbox0{{{quoting}}}\showboxbreadth99 \showboxdepth9 \wlog{{QUOTED}}"
        r"\tracingoutput1 \shipout\box0 \tracingoutput0 \sloppy"
    )
    (folder / "example.tex").write_text(example.replace(r"\sloppy", shown), encoding="utf-8")
    latex = [pdflatex, "-halt-on-error", "-interaction=nonstopmode", "example"]
    for command in (latex, [bibtex, "example"], latex, latex):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout
    assert not re.search("undefined|Warning--", done.stdout + (folder / "example.blg").read_text())
    log = (folder / "example.log").read_text(errors="replace").partition("QUOTED")[2]
    typeset = "".join(re.findall(r"cmr/m/n/10 (\S)\n", log))
    where = {"dataset": "leaky", "technique": "class_weight", "model": "logistic_regression"}
    mean = one(table(report, "summary"), **where, metric="mean_predicted").mean
    assert (
        typeset
        == f"{mean:.3f}{one(table(report, 'comparisons'), **where, metric='recall').verdict}"
    )


def test_references_are_just_those_used(report):
    keys = set(re.findall(r"@\w+\{(\w+),", (report / "references.bib").read_text()))
    techniques = {"chawla2002", "batista2004", "elkan2001"}
    assert keys == techniques | {
        "rubin1981",
        "molder2021",
        "pedregosa2011",
        "lemaitre2017",
        "virtanen2020",
    }
    citation = YAML(typ="safe").load(report / "CITATION.cff")
    assert (citation["title"], citation["authors"]) == (TITLE, [{"name": SIGNS}])
    assert citation["version"] in (report / "methods.md").read_text(encoding="utf-8")


def test_figures_and_spreadsheets_show_text_as_text(report):
    texts = {
        t.text
        for path in report.glob("figures/*.svg")
        for t in ElementTree.parse(path).iterfind(".//{*}text")
    }
    assert {SIGNS, BAR, FORMULA, f"class {SCRIPT}"} <= texts
    cells = {
        cell
        for path in report.glob("tables/*.csv")
        for row in csv.reader(path.read_text(encoding="utf-8").splitlines())
        for cell in row
    }
    assert {SCRIPT, BAR, SIGNS, f"'{FORMULA}"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]
