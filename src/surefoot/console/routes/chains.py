"""Chains, and their runs."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from surefoot.console.names import NewName, Part
from surefoot.console.routes.given import IdempotencyKey, TheService
from surefoot.console.shapes import Asked, Shape
from surefoot.service.storage.entries import ChainRun
from surefoot.service.storage.requests import Chain, RunTerms

router = APIRouter(tags=["chains"])


class NewChain(Chain, Asked):
    name: str = ""
    """The path's name is the one that counts."""


class NewChainRun(RunTerms, Asked):
    """`inputs` are the chain's; the rest holds for each link."""


class ChainList(Shape):
    chains: list[Chain]


class ChainRunList(Shape):
    chain_runs: list[ChainRun]


@router.get("/chains")
def list_chains(service: TheService) -> ChainList:
    return ChainList(chains=service.chains.all())


@router.get("/chains/{name}")
def get_chain(service: TheService, name: Part) -> Chain:
    return service.chains.get(name)


@router.put("/chains/{name}")
def put_chain(service: TheService, name: NewName, asked: NewChain) -> Chain:
    """Adds or replaces it. Runs of it that have begun go on as they were."""
    return service.chains.put(asked.model_copy(update={"name": name}))


@router.delete("/chains/{name}", status_code=204)
def delete_chain(service: TheService, name: Part) -> None:
    service.chains.delete(name)


@router.post(
    "/chains/{name}/run",
    status_code=201,
    responses={200: {"model": ChainRun, "description": "The key had started it already"}},
)
def start_chain(
    service: TheService, response: Response, name: Part, asked: NewChainRun | None = None, key: IdempotencyKey = None
) -> ChainRun:
    submitted = service.chains.start(name, asked or RunTerms(), key=key)
    response.status_code = 201 if submitted.is_new else 200
    return service.chains.run(submitted.id)


@router.get("/chain-runs")
def list_chain_runs(
    service: TheService, chain: str | None = None, limit: Annotated[int, Query(ge=1, le=500)] = 50
) -> ChainRunList:
    """The newest first."""
    return ChainRunList(chain_runs=service.chains.runs(chain, limit))


@router.get("/chain-runs/{chain_run}")
def get_chain_run(service: TheService, chain_run: Part) -> ChainRun:
    return service.chains.run(chain_run)
