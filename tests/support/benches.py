"""A `GuardedExecutor` in the warm browser, with plain calls."""

import contextlib

from surefoot.agent.guarded_executor import GuardedExecutor
from surefoot.policy.policy import Policy


class Bench:
    """`answers` is what the user says to each question, or None if nobody is there."""

    def __init__(self, session, policy, answers):
        self.questions = []
        self.finish, self._answers = session.run_in_loop, answers
        executor, self.record = session.executor, session.executor.record
        ask = None if answers is None else self._ask
        self.guarded = GuardedExecutor(executor, self.record, policy, approve=ask, admit=ask)

    async def _ask(self, question):
        self.questions.append(question)
        return self._answers

    def take(self, step):
        return self.finish(self.guarded.take(step))

    def do(self, *steps):
        results = self.finish(self.guarded.act(steps))
        assert results[-1].status == "ok", results[-1].error
        return results[-1]

    def refusal(self, step):
        result = self.take(step)
        assert result.status == "failed", result
        return result.error

    def look(self, **options):
        return self.finish(self.guarded.look(**options)).text

    def ref(self, words):
        """The ref that follows these words in the view."""
        return "@" + self.look().split(f"{words} @")[1].split()[0].split("|")[0]


@contextlib.contextmanager
def benches(new_session):
    with contextlib.ExitStack() as stack:

        def new_bench(answers=None, settings=None, **policy):
            bench = Bench(stack.enter_context(new_session(**settings or {})), Policy(**policy), answers)
            bench.finish(bench.guarded.__aenter__())
            stack.callback(lambda: bench.finish(bench.guarded.__aexit__()))
            return bench

        yield new_bench
