"""The action that booking.yaml does."""

from keptword import Context, action


@action(done="Booked your trial class for {day}.")
def book_class(day: str, context: Context) -> None:
    """Book a trial class."""
    context.state["booked"] = day


actions = [book_class]
