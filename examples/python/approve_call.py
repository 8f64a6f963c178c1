"""Drives one call through approval over the HTTP API, with the standard library alone.

    gatelatch serve --policy examples/python/gatelatch.yaml
    GATELATCH_TOKEN=$(gatelatch token --role agent) python3 examples/python/approve_call.py

Then answer in the console, or with `gatelatch approve ID`.
"""

import json
import os
import sys
import urllib.error
import urllib.request

URL = os.environ.get("GATELATCH_URL", "http://127.0.0.1:7437")
TOKEN = os.environ.get("GATELATCH_TOKEN") or sys.exit("Set GATELATCH_TOKEN to an agent's token.")


def post(path, body):
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    request = urllib.request.Request(URL + path, json.dumps(body).encode(), headers)
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response) if response.status == 200 else None
    except urllib.error.HTTPError as error:
        sys.exit(json.load(error)["detail"])
    except urllib.error.URLError as error:
        sys.exit(f"{URL} cannot be reached: {error.reason}")


session = "/v1/sessions/" + post("/v1/sessions", {})["id"]
post(session + "/turns", {"text": "Write a greeting to hello.txt."})

call = {"id": "call-1", "tool": "file_write", "args": {"path": "hello.txt", "content": "Hello from Python.\n"}}
outcome = post(session + "/calls", call)
if outcome["status"] == "pending":
    print("Waiting for approval", outcome["approvalId"], flush=True)

# The same id goes on with the same call, so it runs once however often it is sent.
while outcome["status"] == "pending":
    outcome = post(session + "/calls", {**call, "wait": 30_000})

print(outcome["status"] + ":", outcome["text"])
sys.exit(outcome["status"] != "ok")
