"""A worker and a client on Temporal's Python SDK.

`work TEMPORAL QUEUE API` polls until it is killed. `run TEMPORAL QUEUE KIND RUNS STEPS` starts
that many runs at once, and prints the seconds until all have ended, without its own start-up.
"""

import asyncio
import sys
import time
from uuid import uuid4

from aiohttp import ClientSession
from temporal_activities import Activities
from temporal_workflow import Steps
from temporalio.client import Client
from temporalio.worker import Worker


async def work(client: Client, queue: str, api: str) -> None:
    async with ClientSession(f"http://{api}") as session:
        steps = Activities(session)
        activities = (steps.post, steps.add_one)
        worker = Worker(client, task_queue=queue, workflows=[Steps], activities=activities)
        print("polling", file=sys.stderr, flush=True)
        await worker.run()


async def run(client: Client, queue: str, kind: str, runs: str, steps: str) -> None:
    async def run_one() -> int:
        return await client.execute_workflow(
            Steps.run, args=[kind, int(steps)], id=str(uuid4()), task_queue=queue
        )

    start = time.perf_counter()
    results = await asyncio.gather(*(run_one() for _ in range(int(runs))))
    seconds = time.perf_counter() - start
    if set(results) != {int(steps)}:
        sys.exit(f"the runs gave {results}")
    print(seconds)


async def main(role: str, address: str, *arguments: str) -> None:
    client = await Client.connect(address)
    if role == "work":
        await work(client, *arguments)
    else:
        await run(client, *arguments)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
