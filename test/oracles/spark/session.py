"""The one session of all the tests. spark.test.ts makes the archive, and runs cluster.py in its folder."""

import unittest
from pathlib import Path

from shared import session

HERE = Path.cwd()
NODE = ["env/node", "env/node_modules/inferloom/dist/node/cli.js"]
spark = session()
context = spark.sparkContext


def logged(name: str) -> list:
    """A command that sends all that Node prints to a file."""
    return ["sh", "-c", f'exec "$@" >>{HERE / name} 2>&1', "sh", *NODE]


class SparkTest(unittest.TestCase):
    """Spark retries a task, which must not hide a failure."""

    most_failures = 0

    def setUp(self):
        context.setJobGroup(self.id(), "")

    def tearDown(self):
        context._jsc.sc().listenerBus().waitUntilEmpty()
        tracker = context.statusTracker()
        stages = {stage for job in tracker.getJobIdsForGroup(self.id()) for stage in tracker.getJobInfo(job).stageIds}
        failures = sum(info.numFailedTasks for info in map(tracker.getStageInfo, stages) if info)
        self.assertLessEqual(failures, self.most_failures)
