"""A compile as an action: where the compiler, its model call and the ledger meet."""

import functools

from keptword.actions.context import Context
from keptword.errors import ModelError
from keptword.memory.vocabulary import Strings
from keptword.models.meter import Tab
from keptword.todos.clerk import MODEL_FAILED
from keptword.todos.compiler.contract import ActionCompileResult
from keptword.todos.compiler.service import ActionCompilerService
from keptword.todos.drafting.call import draft
from keptword.todos.item_actions import person_of
from keptword.wiring import Wiring


async def compile_todos(
    wiring: Wiring, run: Context, week: bool = False, auto: bool = False, only_areas: Strings = ()
) -> ActionCompileResult:
    person = person_of(wiring, run)
    drafter = functools.partial(draft, wiring.models, Tab(person.id, run.action_id, wiring.store))
    try:
        result, write = await ActionCompilerService(wiring, drafter).compile(
            person, "this_week" if week else "today", automatic=auto, only_areas=only_areas
        )
    except ModelError as error:
        raise person.refusal(MODEL_FAILED, problem=error) from None
    run.stage(write)
    return result
