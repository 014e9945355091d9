"""Two small applications for the plan benchmark, written as a user of Keptword would write them.

Each call builds fresh state. Every changing action returns its canonical arguments, which the benchmark
compares with its labels. The shop gives examples; the home has none, on purpose.
"""

from dataclasses import asdict, dataclass

from keptword import Action, ActionFailed, action


@dataclass
class Order:
    order: str
    item: str
    total: int
    status: str = "processing"
    refunded: int = 0


def shop() -> list[Action]:
    """The support desk of an online shop."""
    orders = {
        entry.order: entry
        for entry in (
            Order("1007", "desk lamp", 45),
            Order("1152", "running shoes", 120),
            Order("2290", "coffee grinder", 89),
            Order("3316", "headphones", 210),
            Order("4821", "backpack", 64),
            Order("5573", "winter jacket", 180),
        )
    }
    outbox: list[str] = []

    def look_up(order: str) -> Order:
        number = order.strip().removeprefix("#")
        if number not in orders:
            raise ActionFailed(f"there is no order {number}")
        return orders[number]

    @action(
        read_only=True,
        done="Order {result[order]} ({result[item]}, ${result[total]}) is {result[status]}.",
        examples={
            "Where is my order 1007?": {"order": "1007"},
            "Show me the details of order 2290": {"order": "2290"},
        },
    )
    def find_order(order: str) -> dict[str, str | int]:
        """Look up an order by its number."""
        return asdict(look_up(order))

    @action(
        done="Refunded ${amount} on order {result[order]}.",
        examples={
            "Give me $20 back on order 1007": {"order": "1007", "amount": 20},
            "Please refund 35 dollars for order 3316": {"order": "3316", "amount": 35},
        },
    )
    def refund(order: str, amount: int) -> dict[str, str | int]:
        """Refund an amount, in whole dollars, on an order."""
        found = look_up(order)
        left = found.total - found.refunded
        if not 0 < amount <= left:
            raise ActionFailed(f"the amount must be positive, and at most ${left}")
        found.refunded += amount
        return {"order": found.order, "amount": amount}

    @action(
        done="Cancelled order {result[order]}.",
        examples={
            "Cancel order 1152": {"order": "1152"},
            "I'd like to call off my order, number 5573": {"order": "5573"},
        },
    )
    def cancel_order(order: str) -> dict[str, str]:
        """Cancel an order."""
        found = look_up(order)
        if found.status == "cancelled":
            raise ActionFailed(f"order {found.order} is already cancelled")
        found.status = "cancelled"
        return {"order": found.order}

    @action(
        done="Emailed the receipt to {result[to]}.",
        examples={
            "Email the receipt to ana@example.com": {"to": "ana@example.com"},
            "Can I get my receipt at sam@example.org?": {"to": "sam@example.org"},
        },
    )
    def email_receipt(to: str) -> dict[str, str]:
        """Email the customer's latest receipt to an address."""
        address = to.strip().lower()
        if "@" not in address:
            raise ActionFailed(f"{to} is not an email address")
        outbox.append(address)
        return {"to": address}

    return [find_order, refund, cancel_order, email_receipt]


ROOMS = {
    "kitchen": ("厨房",),
    "living room": ("客厅",),
    "bedroom": ("卧室",),
    "bathroom": ("浴室", "卫生间", "洗手间"),
    "study": ("书房",),
}


def find_room(room: str) -> str:
    """Return a room's canonical name."""
    wanted = room.strip().lower().replace("_", " ").removeprefix("the ")
    for name, aliases in ROOMS.items():
        if wanted == name or wanted in aliases:
            return name
    raise ActionFailed(f"there is no room called {room}; the rooms are {', '.join(ROOMS)}")


def home() -> list[Action]:
    """A home's lights, thermostat and shopping list."""
    lights = dict.fromkeys(ROOMS, False)
    thermostat = {"degrees": 20}
    shopping_list = ["bread", "apples"]

    @action(done="Switched the {result[room]} light (on: {on}).")
    def switch_light(room: str, on: bool) -> dict[str, str | bool]:
        """Switch a room's light on or off."""
        name = find_room(room)
        lights[name] = on
        return {"room": name, "on": on}

    @action(done="Set the thermostat to {degrees} degrees.")
    def set_thermostat(degrees: int) -> dict[str, int]:
        """Set the thermostat, in degrees Celsius."""
        if not 5 <= degrees <= 32:
            raise ActionFailed("the thermostat goes from 5 to 32 degrees")
        thermostat["degrees"] = degrees
        return {"degrees": degrees}

    @action(done="Added {result[item]} to the shopping list.")
    def add_to_shopping_list(item: str) -> dict[str, str]:
        """Add one item to the shopping list."""
        name = item.strip().lower().removeprefix("some ")
        if not name:
            raise ActionFailed("the item has no name")
        shopping_list.append(name)
        return {"item": name}

    @action(read_only=True, done="On the shopping list: {result}.")
    def read_shopping_list() -> str:
        """Read the shopping list."""
        return ", ".join(shopping_list)

    return [switch_light, set_thermostat, add_to_shopping_list, read_shopping_list]
