"""Boundaries and resampled rows, from the first fold and seed of some techniques."""

from skewbench.data.prepared import Prepared
from skewbench.fitting.fitter import Cell
from skewbench.fitting.inspection.sketch import Sketcher
from skewbench.workflow.execution.predictions import StoredFits
from skewbench.workflow.execution.running import running
from skewbench.workflow.execution.sketches import save_sketches
from skewbench.workflow.planning.job_parts import part_of

with running("data", "predictions") as run:
    data, fits = Prepared.load(run.input("data")), StoredFits(run.inputs["predictions"])
    techniques = [technique.name for technique in run.study.technique_variants()]
    mine = part_of(techniques, [1] * len(techniques), run.job.part)
    cells = [Cell(*run.study.method(*key), 0, run.study.seeds[0]) for key in fits if key[0] in mine]
    sketcher = Sketcher(data, run.folder)
    made = run.optional(lambda cell: sketcher.sketch(cell, fits[cell.key][0][0]), cells)
    save_sketches(run.output, {c.key: sketch or {} for c, sketch in zip(cells, made, strict=True)})
