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


def for_each_dataset(pattern):
    return expand(pattern, dataset=session.datasets)
