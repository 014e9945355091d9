"""A custom script action: `rating` asks until it gets a whole number within a range."""

from pydantic import BaseModel

from keptword.scripts import BaseAction, register_action


class RatingConfig(BaseModel):
    question: str
    variable: str = "rating"
    highest: int = 5


class Rating(BaseAction[RatingConfig]):
    action_type = "rating"

    def execute(self, context, user_input):
        if user_input is None:
            return context.ask(context.fill(self.config.question))
        answer = user_input.strip()
        if answer not in map(str, range(1, self.config.highest + 1)):
            return context.ask(f"A number from 1 to {self.config.highest}, please.")
        context.set(self.config.variable, int(answer))
        return "rated"


register_action(Rating)

actions = []  # what --app loads; this app only adds a kind of step
