"""The API and the page, put together behind the access control."""

import asyncio
import json
import mimetypes
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from surefoot.console.access import Access, AccessControl
from surefoot.console.audit import record_change
from surefoot.console.body_limit import BodyLimit
from surefoot.console.path_parameters import KeepEscapedSlashes
from surefoot.console.problems import DOCUMENTED, explain_errors
from surefoot.console.routes import (
    batches,
    chains,
    fleet,
    flows,
    inbox,
    inputs,
    monitoring,
    once_keys,
    people,
    run_control,
    runs,
    schedules,
)
from surefoot.service.service import Service
from surefoot.text.messages import Language, catalogue, translate
from surefoot.text.reasons import EXPLANATIONS

_STATIC = Path(__file__).with_name("static")
# Generated clients know these by their names in OpenAPI, which other classes of ours have in Python.
_SCHEMA_NAMES = {
    "RunResponse": "Run",
    "StepResponse": "Step",
    "IntentResponse": "Intent",
    "ProblemDetail": "Cause",
    "InboxAnswer": "Answer",
    "SettleRequest": "Verdict",
    "ChainLink": "Link",
    "SavedChain": "Chain",
}


def make_api() -> FastAPI:
    """The routes alone, which is enough to describe them."""
    app = FastAPI(
        title="Surefoot",
        version=version("surefoot"),
        # Their pages load scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    explain_errors(app)
    _publish_schema_names(app)
    api = APIRouter(prefix="/api", responses=DOCUMENTED, dependencies=[Depends(record_change, scope="function")])
    for module in (runs, run_control, batches, inputs, once_keys, flows, schedules, chains, inbox, fleet, people):
        api.include_router(module.router)
    app.include_router(api)
    app.include_router(monitoring.router)
    return app


def make_app(service: Service, access: Access, closing: asyncio.Event) -> ASGIApp:
    """Streams and long waits end when `closing` is set."""
    app = make_api()
    app.state.service, app.state.closing = service, closing

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/static/locales/{language}.json", include_in_schema=False)
    def messages(language: Language) -> dict[str, dict[str, str]]:
        headlines = {str(reason): translate(each.headline, language) for reason, each in EXPLANATIONS.items()}
        return {"messages": catalogue(language), "reasons": headlines}

    # Windows takes these from its registry, where a script is often plain text, which a browser will not run.
    for suffix, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/static", StaticFiles(directory=_STATIC))
    return AccessControl(BodyLimit(KeepEscapedSlashes(app)), access, service.tokens)


def _publish_schema_names(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        names = rf'(?<=["/])({"|".join(_SCHEMA_NAMES)})(?=")'
        return dict(json.loads(re.sub(names, lambda name: _SCHEMA_NAMES[name[0]], json.dumps(generate()))))

    app.openapi = openapi  # type: ignore[method-assign]
