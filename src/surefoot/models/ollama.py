"""Ollama's own chat API. Its OpenAI-compatible one can neither enlarge the context nor forbid cutting the prompt."""

import base64

import httpx2

from surefoot.models.providers import Endpoint
from surefoot.models.requests import Reply, Request

_SMALLEST_CONTEXT = 16_384


class OllamaChat:
    def __init__(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> None:
        self._model_name, self._http = endpoint.model_name, http
        self._root = endpoint.url.rstrip("/").removesuffix("/v1")
        self._headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        self._is_offered: bool | None = None
        self._context = _SMALLEST_CONTEXT

    async def is_offered(self) -> bool:
        """A gateway in front of Ollama may pass on only the compatible API."""
        if self._is_offered is None:
            response = await self._http.get(f"{self._root}/api/version", headers=self._headers)
            self._is_offered = response.is_success and '"version"' in response.text
        return self._is_offered

    async def send(self, request: Request) -> Reply:
        """Raises `httpx2.HTTPStatusError` for an error's status."""
        # Each new size loads the model again, so it only doubles. Digits take more tokens than is estimated.
        while self._context < request.estimated_tokens * 1.5 + (request.longest_reply or 0):
            self._context *= 2
        texts = [part for part in request.parts if isinstance(part, str)]
        images = [base64.b64encode(part.png).decode() for part in request.parts if not isinstance(part, str)]
        body = {
            "model": self._model_name,
            "messages": [
                {"role": "system", "content": request.instructions},
                {"role": "user", "content": "\n\n".join(texts), "images": images},
            ],
            "stream": False,
            "truncate": False,
            "shift": False,
            "options": {"num_ctx": self._context, "num_predict": request.longest_reply or -1},
            **({"format": request.schema} if request.way == "grammar" else {}),
        }
        response = await self._http.post(f"{self._root}/api/chat", json=body, headers=self._headers)
        answer = response.raise_for_status().json()
        return Reply(
            text=str(answer["message"]["content"]),
            cut_short=answer.get("done_reason") == "length",
            input_tokens=max(0, answer.get("prompt_eval_count", 0)),
            output_tokens=max(0, answer.get("eval_count", 0)),
            cached=(0, 0),
        )
