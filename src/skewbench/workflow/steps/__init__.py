"""The steps that the rules' scripts and `compare` both call. They read and write no results/.

Each has its own module, as a rule reruns when any source that its step imports has changed.
"""
