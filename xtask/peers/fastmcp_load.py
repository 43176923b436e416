"""Prints how many tools FastMCP makes of an OpenAPI document, and the seconds from reading it to having them."""

import asyncio
import json
import sys
import time
from pathlib import Path

import fastmcp.server.providers.openapi


def main(document: Path) -> None:
    start = time.perf_counter()
    server = fastmcp.FastMCP.from_openapi(json.loads(document.read_bytes()))
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "tools": len(asyncio.run(server.list_tools()))}))


main(Path(sys.argv[1]))
