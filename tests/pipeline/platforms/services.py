"""Stand-ins for the two platforms' APIs. They refuse what the API definitions don't allow."""

import json
import re

import kfp_server_api
from google.cloud.aiplatform_v1 import types

from tests.loopback import Handler


def check_against(model, value):
    """kfp_server_api's models are generated from Kubeflow's OpenAPI definition."""
    if (generated := getattr(kfp_server_api, model, None)) is None:
        assert isinstance(value, {"str": str, "bool": bool}.get(model, dict)), (model, value)
    elif hasattr(generated, "allowable_values"):
        assert value in generated.allowable_values
    else:
        kinds = {generated.attribute_map[name]: k for name, k in generated.openapi_types.items()}
        for key, inner in value.items():
            check_against(kinds[key], inner)


class KubeflowApi(Handler):
    def do_GET(self):
        kind = self.route.removeprefix("/apis/v2beta1/")
        if self.headers["Authorization"] != "Bearer secret" and kind != "healthz":
            return self.refuse(401, "Unauthenticated")
        if kind == "healthz":
            return self.reply(200, {"multi_user": False})
        name = json.loads(self.query["filter"])["predicates"][0]["stringValue"]
        found = [one for one in self.server.made.get(kind, []) if one["display_name"] == name]
        return self.reply(200, {kind.replace("recurringruns", "recurringRuns"): found})

    def do_POST(self):
        kind, body = self.route.removeprefix("/apis/v2beta1/"), json.loads(self.body())
        model, assigned = {
            "experiments": ("V2beta1Experiment", {"experiment_id": "e1"}),
            "runs": ("V2beta1Run", {"run_id": "r1"}),
            "recurringruns": (
                "V2beta1RecurringRun",
                {"recurring_run_id": "s1", "status": "ENABLED"},
            ),
        }[kind]
        if "max_concurrency" in body:  # an int64, which proto3's JSON takes as a number too
            body["max_concurrency"] = str(body["max_concurrency"])
        check_against(model, body)
        self.server.made.setdefault(kind, []).append(body | assigned)
        self.reply(200, body | assigned)


class VertexApi(Handler):
    def do_GET(self):
        if self.route.endswith("/b/mistyped"):
            return self.refuse(404, "The specified bucket does not exist.")
        if not self.route.endswith("/schedules"):
            # Cloud Storage. Shown the bucket, the client would go on to a third service.
            return self.refuse(403, "No access to the bucket itself")
        name = re.fullmatch('display_name="(.+)"', self.query["filter"])[1]
        found = [one for one in self.server.made.get("schedules", []) if one.display_name == name]
        return self.reply(
            200, {"schedules": [json.loads(types.Schedule.to_json(s)) for s in found]}
        )

    def do_POST(self):
        parent, _, kind = self.route.removeprefix("/v1/").rpartition("/")
        body = self.body()
        if parent != "projects/mill/locations/europe-west4":
            return self.refuse(403, "Permission denied")
        message = {"pipelineJobs": types.PipelineJob, "schedules": types.Schedule}[kind]
        made = message.from_json(body, ignore_unknown_fields=False)
        made.name = f"{parent}/{kind}/{self.query.get('pipelineJobId', 7)}"
        made.state = 1  # a schedule is active, and a job queued
        self.server.made.setdefault(kind, []).append(made)
        return self.reply(200, message.to_json(made).encode())
