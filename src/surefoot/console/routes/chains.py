"""Chains, and their runs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from surefoot.console.path_parameters import NewName, PathText
from surefoot.console.roles import ADMIN, OPERATOR, VIEWER, CallerDependency, check_settings
from surefoot.console.routes.dependencies import IdempotencyKey, ServiceDependency
from surefoot.console.routes.flows import DiffList, NameChange, WithRetired
from surefoot.console.schemas import RequestModel, ResponseModel
from surefoot.service.requests import RunParameters, Version
from surefoot.service.results import ChainRun
from surefoot.service.scheduling.chain_definitions import SavedChain

router = APIRouter(tags=["chains"])


class NewChain(SavedChain, RequestModel):
    name: str = ""
    """The path's name is the one that counts. What the server adds to a chain is ignored."""
    replaces: int | None = Field(default=None, ge=0)
    """It must still be the latest version; 0 for none."""


class NewChainRun(RunParameters, RequestModel):
    """`inputs` are the chain's; the rest holds for each link."""


class ChainList(ResponseModel):
    chains: list[SavedChain]


class ChainRunList(ResponseModel):
    chain_runs: list[ChainRun]


@router.get("/chains", dependencies=[VIEWER])
def list_chains(service: ServiceDependency, retired: WithRetired = False) -> ChainList:
    """Lists the chains."""
    return ChainList(chains=service.chains.all(with_retired=retired))


@router.get("/chains/{name}", dependencies=[VIEWER])
def get_chain(service: ServiceDependency, name: PathText) -> SavedChain:
    """Returns a chain."""
    return service.chains.get(name)


@router.put("/chains/{name}", dependencies=[ADMIN])
def put_chain(service: ServiceDependency, name: NewName, asked: NewChain) -> SavedChain:
    """Adds or replaces a chain. Runs that have begun are not affected."""
    return service.chains.put(asked.model_copy(update={"name": name}), asked.replaces)


@router.patch("/chains/{name}", dependencies=[ADMIN])
def change_chain(service: ServiceDependency, name: PathText, asked: NameChange) -> SavedChain:
    """Renames, retires or reactivates a chain."""
    return service.chains.change(name, new_name=asked.name, is_retired=asked.is_retired)


@router.get("/chains/{name}/versions", dependencies=[VIEWER])
def list_chain_versions(service: ServiceDependency, name: PathText) -> ChainList:
    """Lists a chain's versions, newest first. To restore one, put it again."""
    return ChainList(chains=service.chains.versions(name))


@router.get("/chains/{name}/diff", dependencies=[VIEWER])
def compare_chain_versions(service: ServiceDependency, name: PathText, old: Version, new: Version) -> DiffList:
    """Compares two versions."""
    return DiffList(changes=service.chains.compare(name, old, new))


@router.delete("/chains/{name}", status_code=204, dependencies=[ADMIN])
def delete_chain(service: ServiceDependency, name: PathText) -> None:
    """Deletes a chain."""
    service.chains.delete(name)


@router.post(
    "/chains/{name}/run",
    status_code=201,
    responses={200: {"model": ChainRun, "description": "The key had started it already"}},
    dependencies=[OPERATOR],
)
def start_chain(
    service: ServiceDependency,
    caller: CallerDependency,
    response: Response,
    name: PathText,
    asked: NewChainRun | None = None,
    key: IdempotencyKey = None,
) -> ChainRun:
    """Starts a chain."""
    check_settings(caller, asked.settings if asked else {})
    submitted = service.chains.start(name, asked or RunParameters(), key=key, is_admin=caller.may("admin"))
    response.status_code = 201 if submitted.is_new else 200
    return service.chains.run(submitted.id)


@router.get("/chain-runs", dependencies=[VIEWER])
def list_chain_runs(
    service: ServiceDependency, chain: str | None = None, limit: Annotated[int, Query(ge=1, le=500)] = 50
) -> ChainRunList:
    """Lists runs of chains, newest first."""
    return ChainRunList(chain_runs=service.chains.runs(chain, limit))


@router.get("/chain-runs/{chain_run}", dependencies=[VIEWER])
def get_chain_run(service: ServiceDependency, chain_run: PathText) -> ChainRun:
    """Returns a chain's run, with the run of each link."""
    return service.chains.run(chain_run)


@router.post("/chain-runs/{chain_run}/resume", dependencies=[OPERATOR])
def resume_chain_run(service: ServiceDependency, chain_run: PathText) -> ChainRun:
    """Retries a link that could not begin, using the current chain. For one that ran, resume its own run."""
    service.chains.resume(chain_run)
    return service.chains.run(chain_run)


@router.post("/chain-runs/{chain_run}/close", dependencies=[OPERATOR])
def close_chain_run(service: ServiceDependency, chain_run: PathText) -> ChainRun:
    """Gives up a run, with its links that did not end ok, so that the chain can start afresh."""
    service.chains.close(chain_run)
    return service.chains.run(chain_run)
