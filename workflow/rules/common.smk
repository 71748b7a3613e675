def parts_of(rule, folder, dataset):
    """A dataset's fits are cut into parts of like cost, such as 1-of-4."""
    return [f"{RESULTS}/{folder}/{dataset}/{part}.npz" for part in session.parts(rule, dataset)]


def predictions(wildcards):
    return parts_of("fit", "predictions", wildcards.dataset)


def sketches(wildcards):
    return parts_of("sketch", "sketches", wildcards.dataset)


def data_files(wildcards):
    """Their content counts, not their times; but another rule may be making a module's."""
    files = session.files(wildcards.dataset)
    return files if session.is_module else [ancient(file) for file in files]


# These two edges only order new work: a changed dataset must not rerun the others' fits.
# ancient() will not do, as Snakemake then skips a job that has its own reason to run.
def data_that_is_due(wildcards):
    return [f"{RESULTS}/data/{d}.npz" for d in session.datasets if session.is_due("prepare", d)]


def check_if_due(wildcards):
    is_due = session.is_due("fit", wildcards.dataset, wildcards.part)
    return [f"{RESULTS}/checked.json", *reproduction()] if is_due else []


def reproduction():
    """Nothing is fitted until the published results, if the study takes any, are reproduced."""
    return [f"{RESULTS}/reproduced.json"] if session.reproduces else []


def for_each_dataset(pattern):
    return expand(pattern, dataset=session.datasets)
