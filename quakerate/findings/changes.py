from dataclasses import dataclass


@dataclass
class StudyHistory:
    pass


def stale_after(sample, history):
    return None
