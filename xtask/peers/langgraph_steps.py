"""Prints the seconds that LangGraph takes for durable steps on SQLite, without its start-up.

Arguments: the database, the number of steps, and optionally the method and address of a request
that each step sends.
"""

import sys
import time
from http.client import HTTPConnection
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph


class State(TypedDict):
    done: int


def main(database: str, count: str, method: str = "", address: str = "") -> None:
    steps = int(count)
    connection = HTTPConnection(address) if method else None

    def step(state: State) -> State:
        if connection:
            connection.request(method, "/count")
            connection.getresponse().read()
        return {"done": state["done"] + 1}

    def following(state: State) -> str:
        return "step" if state["done"] < steps else END

    graph = StateGraph(State)
    graph.add_node("step", step)
    graph.add_edge(START, "step")
    graph.add_conditional_edges("step", following)
    with SqliteSaver.from_conn_string(database) as saver:
        flow = graph.compile(checkpointer=saver)
        config = {"configurable": {"thread_id": "1"}, "recursion_limit": steps + 10}
        start = time.perf_counter()
        result = flow.invoke({"done": 0}, config, durability="sync")
        seconds = time.perf_counter() - start
    if result["done"] != steps:
        sys.exit(f"only {result['done']} steps ran")
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
