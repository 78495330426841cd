"""The one form of the API's errors."""

from collections.abc import Mapping
from typing import Any, cast

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from surefoot.journal.database import storable
from surefoot.service.errors import Conflict, DatabaseUnavailable, KeyReused, NotFound
from surefoot.text.messages import Translatable, message_of, translate
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid

_CODES = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    409: "conflict",
    413: "too_large",
    500: "crashed",
    503: "unavailable",
}
_STATUSES = {NotFound: 404, Conflict: 409, DatabaseUnavailable: 503}


class ProblemDetail(BaseModel):
    code: str
    message: str


class Problem(BaseModel):
    error: ProblemDetail


DOCUMENTED: dict[int | str, dict[str, Any]] = {"default": {"model": Problem, "description": "Why it was refused"}}


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    cause = ProblemDetail(code=_CODES.get(status, "invalid"), message=storable(translate(message)))
    return JSONResponse(Problem(error=cause).model_dump(), status, headers)


def explain_errors(app: FastAPI) -> None:
    for kind in (Invalid, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _explain)


async def _explain(request: Request, error: Exception) -> JSONResponse:
    # Only the console names a language, and its users have never heard of the key.
    if isinstance(error, KeyReused) and "surefoot-language" in request.headers:
        said = Translatable(
            "this form has started {run} already, before you changed it; close it and look at that run", run=error.run
        )
        return problem(409, said)
    if isinstance(error, Invalid):
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 422)
        return problem(status, message_of(error))
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if first["type"] == "json_invalid" or (first["loc"] == ("body",) and first["type"] != "value_error"):
            return problem(422, "the body must be a JSON object, sent with Content-Type: application/json")
        # FastAPI's own answer would repeat the values, secrets among them.
        return problem(422, first_problem(cast(ValidationError, error))[1].removeprefix("body: "))
    return problem(500, "a fault in Surefoot; the server's log has the details")
