"""The benchmark's flow as a Temporal workflow. Its sandbox loads this file anew for each run."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from temporal_activities import Activities

STEP_TIME = timedelta(seconds=30)


@workflow.defn
class Steps:
    @workflow.run
    async def run(self, kind: str, steps: int) -> int:
        for done in range(steps):
            if kind == "post":
                await workflow.execute_activity_method(
                    Activities.post,
                    start_to_close_timeout=STEP_TIME,
                    heartbeat_timeout=timedelta(seconds=15),
                    retry_policy=RetryPolicy(maximum_attempts=1),
                )
            else:
                await workflow.execute_local_activity_method(
                    Activities.add_one, done, start_to_close_timeout=STEP_TIME
                )
        return steps
