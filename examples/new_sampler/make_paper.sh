#!/usr/bin/env bash
# Joins the leaderboard, and compiles the experiments section to paper.pdf.
# Arguments go to `skewbench run`, as in: --config datasets=[glass4,yeast6,ecoli4]
set -euo pipefail
cd "$(dirname "$0")"
skewbench run study.yaml "$@"

# In a copy, so that LaTeX's own files stay out of the report.
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cp -r reports/elbow_room/. "$build"
(
  cd "$build/latex"
  latex() { pdflatex -interaction=nonstopmode -halt-on-error paper; }
  { latex && bibtex paper && latex && latex; } >compiled.log || { tail -n 30 compiled.log; exit 1; }
)
cp "$build/latex/paper.pdf" paper.pdf
echo "Paper: $PWD/paper.pdf"
