"""The official Python client, calling the imported shop through `flowmcp serve`. Its one argument is the binary."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters


def serve(*arguments):
    return Client(StdioServerParameters(command=sys.argv[1], args=["serve", *arguments]))


def content(result):
    assert not result.is_error, result
    return json.loads(result.content[0].text)


async def main():
    chair = {"name": "Chair", "price": 0.6, "parts": [{"name": "Leg", "price": 2.5}]}
    async with serve() as client:
        found = await client.call_tool("search_tools", {"query": "store an item"})
        name = found.structured_content["tools"][0]["name"]
        stored = await client.call_tool("call_tool", {"name": name, "arguments": {"id": 2, **chair}})
        assert content(stored) == chair

    async with serve("--tools", "all") as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["read_item_shop"].annotations.read_only_hint
        assert tools["store_item_shop"].annotations.destructive_hint
        assert content(await client.call_tool("read_item_shop", {"id": 2})) == chair
        assert (await client.call_tool("read_item_shop", {"id": 3})).is_error


asyncio.run(main())
