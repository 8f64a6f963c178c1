"""The example's agent on LangGraph, with a streamed model. It has no line about gatelatch."""

import os
import sys

from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import RetryPolicy


@tool
def get_order(order: str):
    """Look up an order."""
    return {"item": "kettle", "total": 40}


@tool
def refund(order: str, amount: float):
    """Refund an order."""
    print(f"refunded {amount:g} on order {order}")
    return "Refunded."


@tool
def delete_order(order: str):
    """Delete an order."""
    print(f"deleted order {order}")


tools = [get_order, refund, delete_order]
model = ChatOpenAI(model="mock", streaming=True, use_responses_api="RESPONSES" in os.environ).bind_tools(tools)
graph = StateGraph(MessagesState)
retries = RetryPolicy(max_attempts=5, retry_on=Exception)
graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]}, retry_policy=retries)
graph.add_node("tools", ToolNode(tools))
graph.add_edge(START, "model")
graph.add_conditional_edges("model", tools_condition)
graph.add_edge("tools", "model")
print(graph.compile().invoke({"messages": [("user", sys.argv[1])]})["messages"][-1].text)
