"""The tasks that a study can have."""

from annotation.tasks.base import Task
from annotation.tasks.clusters import ClusterJudgment
from annotation.tasks.relatedness import SenseRelatedness

TASKS: dict[str, Task] = {
    task.name: task
    for task in [
        ClusterJudgment(),
        SenseRelatedness(),
    ]
}


def get_task(name: str) -> Task:
    return TASKS[name]
