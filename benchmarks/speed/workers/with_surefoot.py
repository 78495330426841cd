"""Surefoot's Python session, with its default settings and targets by name."""

from serving import Work, serve

import surefoot


class Worker:
    def __init__(self, session: surefoot.Session) -> None:
        self.session = session

    def open(self, url: str) -> Work:
        return lambda: self.session.open(url).view

    def view(self, whole: bool = False) -> Work:
        return lambda: str(self.session.look(budget=None) if whole else self.session.look())

    def act(self, verb: str, name: str, value: str, **_: str) -> Work:
        arguments = [name, value] if value else [name]
        return lambda: getattr(self.session, verb)(*arguments).view


if __name__ == "__main__":
    with surefoot.Session() as session:
        serve(Worker(session), surefoot.SurefootError)
