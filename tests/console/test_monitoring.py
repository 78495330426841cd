from datetime import UTC, datetime, timedelta

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from support.console import Api, Past, served
from support.postgres import Postgres
from surefoot.journal.write_hold import WriteHold, set_hold

pytestmark = pytest.mark.slow


def test_metrics_and_readiness_follow_the_queue_the_workers_and_the_database(home):
    with Postgres() as postgres, served(home, postgres.new_database()) as api:
        service, name = api.service, '月报 "A"\\'
        viewer, anyone = Api(api.url, service.tokens.add("Prometheus", "viewer")), requests.Session()
        anyone.trust_env = False

        def ready():
            response = anyone.get(f"{api.url}/ready")
            return response.status_code, response.text.strip()

        def metrics():
            families = text_string_to_metric_families(viewer.get("/metrics").content.decode())
            return {(it.name[9:], *sorted(it.labels.values())): it.value for each in families for it in each.samples}

        api.publish(name, "steps: [{open: 'http://127.0.0.1:9/'}]")
        api.start(name)
        past = Past()
        past.run("old", name, ago=timedelta(hours=3), seconds=4, turn=1)
        past.run("dry", name, ago=timedelta(hours=2), turn=1, recipe={"settings": {"dry_run": True}})
        past.run("bad", name, status="failed", error=("timeout", "slow"), turn=1)
        past.write(service.database)
        found = metrics()
        assert (found["runs_queued",], found["workers", "running"], found["writes_held",]) == (1, 0, 0)
        assert {key: it for key, it in found.items() if key[0] == "runs_ended_last_hour"} == {
            ("runs_ended_last_hour", "failed", "timeout", name): 1
        }
        assert found["last_success_duration_seconds", name] == 4
        assert (anyone.get(f"{api.url}/metrics").status_code, ready()) == (401, (503, "no worker takes runs"))

        service.fleet.join("w1", 3, 60)
        assert (ready(), metrics()["slots",]) == ((200, "ready"), 3)
        service.fleet.renew("w1", "running", 60, None, "its browser does not start")
        assert (ready()[0], metrics()["workers", "unhealthy"]) == (503, 1)
        service.fleet.renew("w1", "running", -1, None, None)
        assert (ready()[0], metrics()["workers", "lost"]) == (503, 1)
        with service.database.writing() as connection:
            set_hold(connection, WriteHold("restored", datetime.now(UTC)))
        assert ("held" in ready()[1], metrics()["writes_held",]) == (True, 1)
        postgres.stop()
        assert (ready(), viewer.get("/metrics").status_code) == ((503, "the database cannot be reached"), 503)
        postgres.start()
