"""The recipes of the web reference, run as written against servers that answer as each API's reference describes."""

import base64
import json
import re
import shlex
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.sources.hosts import Host, Reply

PAGE = (Path(__file__).parents[2] / "docs/reference/web.md").read_text()
TOKEN = "api-token-5820"
BASIC = base64.b64encode(f"me@example.com:{TOKEN}".encode()).decode()
ENV = {"ATLASSIAN_BASIC": BASIC, "API_TOKEN": TOKEN}
ISSUE = {"summary": "Wrong total", "description": 'Traceback:\n  File "till.py", line 2, in total', "labels": []}


def api(credential, answer, headers=None):
    def route(request):
        if request.headers.get("authorization") != credential:
            return Reply('{"errorMessages": ["Not authenticated"]}', "application/json", 401)
        query = {name: values[0] for name, values in parse_qs(urlsplit(request.path).query).items()}
        return Reply(json.dumps(answer(query, request)), "application/json;charset=UTF-8", 200, headers or {})

    return route


def issue(query, _):
    return {"id": "10007", "key": "SHOP-7", "fields": {name: ISSUE[name] for name in query["fields"].split(",")}}


def search(query, request):
    return {"issues": [issue(query, request)] * (query["jql"] == "project=SHOP"), "nextPageToken": "next"}


def page(query, _):
    body = {query["body-format"]: {"representation": "storage", "value": "<p>Refund in <b>14</b> days</p>"}}
    return {"id": "4711", "status": "current", "title": "Refunds", "body": body}


def pages(query, _):
    return {"results": [{"id": "4711", "title": query["title"]}], "_links": {"next": "/wiki/api/v2/pages?cursor=c"}}


def graphql(_, request):
    asked = (request.method, request.headers["content-type"], json.loads(request.body))
    if asked == ("POST", "application/json", {"query": "{ viewer { login } }"}):
        return {"data": {"viewer": {"login": "me"}}}
    return {"errors": [{"message": "Bad request"}]}


@pytest.fixture
def host():
    with Host() as host:
        link = {"Link": '</wiki/api/v2/pages?cursor=c>; rel="next"'}
        host.routes = {
            "/rest/api/2/issue/SHOP-7": api(f"Basic {BASIC}", issue),
            "/rest/api/2/search/jql": api(f"Basic {BASIC}", search),
            "/wiki/api/v2/pages/4711": api(f"Basic {BASIC}", page),
            "/wiki/api/v2/pages": api(f"Basic {BASIC}", pages, link),
            "/graphql": api(f"Bearer {TOKEN}", graphql),
        }
        yield host


def follow(desk, host, title):
    """Apply a recipe's settings to the local host, and return the output of each of its commands."""
    recipe = PAGE.partition(f"### {title}\n")[2].partition("\n#")[0]
    [(name, entry)] = json.loads(re.search("```json\n(.*)", recipe)[1])["fetch.hosts"].items()
    desk.configure({"fetch.hosts": {host.name: entry | {"private": True}}})
    commands = re.findall("^deskmate (.*)", recipe.replace(f"https://{name}", host.url), re.MULTILINE)
    return [desk.run(*shlex.split(command), env=ENV).stdout for command in commands]


def data_of(answer):
    return json.loads(answer.partition("\n\n")[2])


def test_jira_and_its_ticket_in_diagnose(shared_desk, host):
    one, found = map(data_of, follow(shared_desk, host, "Jira"))
    assert one["fields"]["description"] == ISSUE["description"]
    assert found["issues"][0]["fields"] == {"summary": "Wrong total"}

    shared_desk.write({"till.py": "def total(items):\n    return 1 / len(items)\n"})
    agent = shared_desk.agent("--allow", "fetch", env=ENV)
    prompt = agent.request("prompts/get", name="diagnose", arguments={"ticket": host.url + host.received[0].path})
    text = prompt["messages"][0]["content"]["text"]
    assert "Wrong total" in text and "return 1 / len(items)" in text and BASIC not in text


def test_confluence(shared_desk, host):
    one, listed = follow(shared_desk, host, "Confluence")
    assert data_of(one)["body"]["storage"]["value"] == "<p>Refund in <b>14</b> days</p>"
    assert data_of(listed)["results"] == [{"id": "4711", "title": "Refunds"}]
    assert '\nlink: </wiki/api/v2/pages?cursor=c>; rel="next"\n' in listed


def test_graphql(shared_desk, host):
    assert list(map(data_of, follow(shared_desk, host, "GraphQL"))) == [{"data": {"viewer": {"login": "me"}}}]
