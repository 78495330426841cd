"""Files for a run's inputs, and the inputs that a run was given."""

from fastapi import APIRouter, Response, UploadFile
from sqlalchemy import select

from surefoot.console.path_parameters import PathText
from surefoot.console.roles import OPERATOR, VIEWER
from surefoot.console.routes.dependencies import ServiceDependency
from surefoot.console.routes.runs import summary_now
from surefoot.console.schemas import ResponseModel
from surefoot.journal.service_tables import submissions
from surefoot.service.storage import uploads

router = APIRouter(tags=["runs"])


class UploadedFile(ResponseModel):
    value: str
    """To give for an input of the type `file`."""


class GivenInputs(ResponseModel):
    inputs: dict[str, str]


@router.post("/uploads", status_code=201, dependencies=[OPERATOR])
def upload_file(service: ServiceDependency, file: UploadFile) -> UploadedFile:
    """Stores a file, and returns the `value` for a file input."""
    return UploadedFile(value=uploads.add(service.store, file.filename or "", file.file.read()))


@router.get("/uploads/{upload}", response_class=Response, dependencies=[VIEWER])
def get_upload(service: ServiceDependency, upload: PathText) -> Response:
    """Returns the file that has this `value`."""
    return Response(uploads.content_of(service.store, upload), media_type="application/octet-stream")


@router.get("/runs/{run}/given-inputs", dependencies=[VIEWER])
def get_given_inputs(service: ServiceDependency, run: PathText) -> GivenInputs:
    """Returns the inputs that were given, without secrets and defaults."""
    found = summary_now(service, run)
    with service.database.reading() as connection:
        terms = connection.scalar(select(submissions.c.terms).where(submissions.c.run == (found.batch or found.run)))
    if terms and terms.get("given") is not None:
        given = {*terms["given"], *terms["columns"]}
    else:
        # It did not record them, so those that differ from a default stand for them.
        flow = service.flows.with_own_values(service.flows.get(found.flow or "", found.version))
        given = {each.name for each in flow.inputs if found.inputs.get(each.name) != each.default}
    return GivenInputs(inputs={name: value for name, value in found.inputs.items() if name in given})
