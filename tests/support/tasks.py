"""Scripted answers of a model that does a task.

    provider.script(turn({"fill": 'textbox "Order"', "value": "A17"}, {"click": 'button "Ship"'}), done("Shipped"))

A value such as `button "Ship"` becomes the ref that the prompt's page shows for it.
"""

import re

_CONTROL = re.compile(r'[a-z]+ ".*"|table')


def turn(*steps, goal="act", **rest):
    def answer(asked):
        page = asked.text.rpartition("The page now:")[2]
        return {"goal": goal, "plan": "Do it.", "steps": _with_refs(list(steps), page), **rest}

    return answer


def done(evidence, *, goal="act", **claim):
    shown = {} if evidence is None else {"evidence": {"text": evidence} if isinstance(evidence, str) else evidence}
    return turn({"done": {**shown, **claim}}, goal=goal)


def _with_refs(data, page):
    if isinstance(data, dict):
        return {key: item if key == "role" else _with_refs(item, page) for key, item in data.items()}
    if isinstance(data, list):
        return [_with_refs(item, page) for item in data]
    if isinstance(data, str) and _CONTROL.fullmatch(data):
        found = re.search(re.escape(data) + r" (@\d+)", page)
        assert found, f"{data} is not in {page}"
        return found[1]
    return data


SHOP = """<title>Shop</title><h1>Orders</h1>
<label>Order <input id=order></label>
<button onclick="record('find ' + order.value); state.textContent = `Order ${order.value} is open, total $1,234.50`">Find</button>
<p role=status id=state></p>
<button onclick="record('pay ' + order.value); state.textContent = 'Payment received'">Pay</button>
<button onclick="record('delete')">Delete all</button>
<button disabled>Archive</button>
<a href="/help">Help</a>"""
FIND = turn({"fill": 'textbox "Order"', "value": "A17"}, {"click": 'button "Find"'})
PAY = turn({"click": 'button "Pay"', "expect": {"text": "Payment received"}})
FOUND, PAID = done("Order A17 is open"), done("Payment received")
