"""The plan benchmark's 100 tuning messages, with faults added until a third of them must fail."""

import copy
import functools
import json
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.plan.run import APPS, language
from keptword import ActionFailed, OutcomeUnknown, Toolkit, Unreachable

MUST_FAIL = 34
REFUSALS = {
    "move": ("a fallen beam blocks the way", "一根倒下的横梁挡住了路"),
    "take": ("it is stuck fast", "它卡住了"),
    "drop": ("it is tangled in your sleeve", "它缠在袖子上了"),
    "refund": ("the bank declined it", "银行拒绝了这笔退款"),
    "cancel_order": ("the order has already left the warehouse", "订单已经出库"),
    "email_receipt": ("the mailbox is full", "邮箱已满"),
    "switch_light": ("the switch is locked", "开关被锁定了"),
    "set_thermostat": ("the boiler reports a fault", "锅炉报告故障"),
    "add_to_shopping_list": ("the list is full", "清单已满"),
}


@dataclass(frozen=True)
class Case:
    number: int
    row: dict
    fault: Exception | None = None
    """What the message's last change raises."""

    @property
    def must_fail(self) -> bool:
        return self.fault is not None or bool(self.row.get("attempts"))

    def actions(self, is_armed) -> Toolkit:
        """`is_armed()` is false while the scene is being set."""
        given = APPS[self.row["app"]]()
        toolkit = given if isinstance(given, Toolkit) else Toolkit(given)
        return replace(toolkit, actions=[self._with_fault(action, is_armed) for action in toolkit.actions])

    def _with_fault(self, action, is_armed):
        tools = [change["tool"] for change in self.row["changes"]]
        if self.fault is None or action.name != tools[-1]:
            return action
        spared = iter(range(tools.count(action.name) - 1))

        @functools.wraps(action.function)
        def faulty(**arguments):
            if is_armed() and next(spared, None) is None:
                raise self.fault
            return action.function(**arguments)

        broken = copy.copy(action)
        broken.function, broken.failed = faulty, None  # the world words only its own refusals
        return broken


def cases() -> list[Case]:
    """In an order that suits the prefix cache."""
    lines = (Path(__file__).parents[1] / "plan" / "tuning.jsonl").read_text(encoding="utf-8").splitlines()
    every = [Case(number, json.loads(line)) for number, line in enumerate(lines, 1)]
    sound = [case for case in every if case.row["changes"] and not case.must_fail]
    # The mill has most of the messages that fail by themselves, so the other two get more of the faults.
    services = [case for case in sound if case.row["app"] != "mill"]
    chosen = [case for index, case in enumerate(services) if index % 3 != 2]
    missing = MUST_FAIL - sum(case.must_fail for case in every) - len(chosen)
    chosen += [case for case in sound if case.row["app"] == "mill"][::3][:missing]
    for index, case in enumerate(chosen):
        every[case.number - 1] = replace(case, fault=_fault(case.row, index))
    return sorted(every, key=lambda case: (case.row["app"], language(case.row), case.row["setup"]))


def _fault(row: dict, index: int) -> Exception:
    if row["app"] != "mill" and index % 4 == 1:
        return OutcomeUnknown("no answer came")
    if row["app"] != "mill" and index % 4 == 3:
        return Unreachable("the service is down")
    return ActionFailed(REFUSALS[row["changes"][-1]["tool"]][language(row) == "zh"])
