"""The steps of the benchmark's workflow."""

from typing import Any

from aiohttp import ClientSession
from temporalio import activity


class Activities:
    def __init__(self, session: ClientSession) -> None:
        self.session = session

    @activity.defn
    async def post(self) -> Any:
        async with self.session.post("/count", raise_for_status=True) as response:
            return await response.json()

    @activity.defn
    async def add_one(self, done: int) -> int:
        return done + 1
