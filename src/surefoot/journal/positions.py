"""Step numbers that a resume does not change. The journal's own only ever grow, since intents are known by them."""

from sqlalchemy import Connection, func, select

from surefoot.journal.tables import steps


class ResumedPositions:
    """For the steps of a resumed run, the numbers that they would have had without the resume."""

    def __init__(self, connection: Connection, run: str) -> None:
        query = select(steps.c.number, steps.c.place, func.coalesce(steps.c.position, steps.c.number).label("position"))
        earlier = connection.execute(query.where(steps.c.run == run).order_by(steps.c.number)).all()
        self._known = {step.place: step.position for step in earlier if step.place}
        reached = next((step.position for step in reversed(earlier) if step.position), 0)
        self._offset = earlier[-1].number - reached if earlier else 0
        # Without places, as from an earlier release or outside a flow, the numbers go on.
        self._is_leading_back = bool(self._known)

    def of(self, number: int, place: str | None) -> int:
        """0 for a step that only brings back the page or the login."""
        if place is None and self._is_leading_back:
            self._offset += 1
            return 0
        self._is_leading_back = False
        # Once only: a stage that is then tried again counts on, as it does without a resume.
        if known := self._known.pop(place, None):
            self._offset = number - known
        return max(0, number - self._offset)
