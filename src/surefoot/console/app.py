"""The API and the page, put together behind the guard."""

import asyncio
import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Security
from fastapi.security import HTTPBearer
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from surefoot.console.bodies import BodyLimit
from surefoot.console.guard import Access, Guard
from surefoot.console.names import KeepEscapedSlashes
from surefoot.console.problems import DOCUMENTED, explain_errors
from surefoot.console.routes import chains, fleet, flows, inbox, runs, schedules, starting
from surefoot.service.service import Service

_STATIC = Path(__file__).with_name("static")


def make_app(service: Service, access: Access, closing: asyncio.Event) -> ASGIApp:
    """Streams and long waits end when `closing` is set."""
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
    app.state.service, app.state.closing = service, closing
    explain_errors(app)
    # The guard checks the token; this only tells OpenAPI of it.
    api = APIRouter(prefix="/api", responses=DOCUMENTED, dependencies=[Security(HTTPBearer(auto_error=False))])
    for module in (runs, starting, flows, schedules, chains, inbox, fleet):
        api.include_router(module.router)
    app.include_router(api)

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    # Windows takes these from its registry, where a script is often plain text, which a browser will not run.
    for suffix, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/static", StaticFiles(directory=_STATIC))
    return Guard(BodyLimit(KeepEscapedSlashes(app)), access)
