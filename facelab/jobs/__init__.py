"""The jobs that run on files. The command, the endpoints and batches are made from them.

A module here declares each of its jobs as a `Job`, and is found without being listed anywhere.
Modules that start with an underscore hold what several jobs share.
"""

import pkgutil
from functools import cache
from importlib import import_module

from facelab.jobs._job import Job


@cache
def all_jobs() -> dict[str, Job]:
    names = (found.name for found in pkgutil.iter_modules(__path__) if found.name[0] != "_")
    values = (v for name in names for v in vars(import_module(f"{__name__}.{name}")).values())
    return {job.name: job for job in values if isinstance(job, Job)}
