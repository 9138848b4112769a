"""Agents with names of their own."""


def named_agent(desk, name, capabilities=None, cwd=None):
    agent, client = desk.bridge("--allow", "edit,commit", cwd=cwd), {"name": name, "version": "1"}
    agent.request("initialize", protocolVersion="2025-11-25", capabilities=capabilities or {}, clientInfo=client)
    agent.notify("notifications/initialized")
    return agent


def replace(agent, target, old, new):
    return agent.call("edit", edits=[{"target": target, "old": old, "new": new}])


def begin_replace(agent, target, old, new, **more):
    arguments = {"edits": [{"target": target, "old": old, "new": new}]}
    return agent.begin("tools/call", name="edit", arguments=arguments, **more)
