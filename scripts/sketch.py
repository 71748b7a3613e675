"""Boundaries and resampled rows, from the first fold and seed of some techniques."""

from skewbench.data.prepared import Prepared
from skewbench.workflow.execution.running import running
from skewbench.workflow.execution.sketches import save_sketches
from skewbench.workflow.execution.stored_fits import StoredFits
from skewbench.workflow.planning.job_parts import part_of
from skewbench.workflow.steps.sketch import sketching

with running("data", "predictions") as run:
    data, fits = Prepared.load(run.input("data")), StoredFits(run.inputs["predictions"])
    techniques = [technique.name for technique in run.study.technique_variants()]
    mine = part_of(techniques, [1] * len(techniques), run.job.part)
    keys = [key for key in fits if key[0] in mine]
    made = run.optional(sketching(run.study, run.folder, data, fits), keys)
    save_sketches(run.output, {key: sketch or {} for key, sketch in zip(keys, made, strict=True)})
