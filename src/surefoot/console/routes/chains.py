"""Chains, and their runs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from surefoot.console.path_parameters import NewName, PathText
from surefoot.console.roles import ADMIN, OPERATOR, VIEWER
from surefoot.console.routes.dependencies import IdempotencyKey, ServiceDependency
from surefoot.console.schemas import RequestModel, ResponseModel
from surefoot.service.requests import Chain, RunParameters
from surefoot.service.results import ChainRun

router = APIRouter(tags=["chains"])


class NewChain(Chain, RequestModel):
    name: str = ""
    """The path's name is the one that counts."""


class NewChainRun(RunParameters, RequestModel):
    """`inputs` are the chain's; the rest holds for each link."""


class ChainList(ResponseModel):
    chains: list[Chain]


class ChainRunList(ResponseModel):
    chain_runs: list[ChainRun]


@router.get("/chains", dependencies=[VIEWER])
def list_chains(service: ServiceDependency) -> ChainList:
    return ChainList(chains=service.chains.all())


@router.get("/chains/{name}", dependencies=[VIEWER])
def get_chain(service: ServiceDependency, name: PathText) -> Chain:
    return service.chains.get(name)


@router.put("/chains/{name}", dependencies=[ADMIN])
def put_chain(service: ServiceDependency, name: NewName, asked: NewChain) -> Chain:
    """Adds or replaces it. Runs of it that have begun go on as they were."""
    return service.chains.put(asked.model_copy(update={"name": name}))


@router.delete("/chains/{name}", status_code=204, dependencies=[ADMIN])
def delete_chain(service: ServiceDependency, name: PathText) -> None:
    service.chains.delete(name)


@router.post(
    "/chains/{name}/run",
    status_code=201,
    responses={200: {"model": ChainRun, "description": "The key had started it already"}},
    dependencies=[OPERATOR],
)
def start_chain(
    service: ServiceDependency,
    response: Response,
    name: PathText,
    asked: NewChainRun | None = None,
    key: IdempotencyKey = None,
) -> ChainRun:
    submitted = service.chains.start(name, asked or RunParameters(), key=key)
    response.status_code = 201 if submitted.is_new else 200
    return service.chains.run(submitted.id)


@router.get("/chain-runs", dependencies=[VIEWER])
def list_chain_runs(
    service: ServiceDependency, chain: str | None = None, limit: Annotated[int, Query(ge=1, le=500)] = 50
) -> ChainRunList:
    """The newest first."""
    return ChainRunList(chain_runs=service.chains.runs(chain, limit))


@router.get("/chain-runs/{chain_run}", dependencies=[VIEWER])
def get_chain_run(service: ServiceDependency, chain_run: PathText) -> ChainRun:
    return service.chains.run(chain_run)


@router.post("/chain-runs/{chain_run}/resume", dependencies=[OPERATOR])
def resume_chain_run(service: ServiceDependency, chain_run: PathText) -> ChainRun:
    """Tries again a link that could not begin, as the chain is saved now. For one that ran, resume its own run."""
    service.chains.resume(chain_run)
    return service.chains.run(chain_run)


@router.post("/chain-runs/{chain_run}/close", dependencies=[OPERATOR])
def close_chain_run(service: ServiceDependency, chain_run: PathText) -> ChainRun:
    """Gives it up, with its links that did not end ok, so that the chain can start afresh."""
    service.chains.close(chain_run)
    return service.chains.run(chain_run)
