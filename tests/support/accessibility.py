"""Chromium's own accessibility tree, as the oracle for the roles and names that Surefoot computes."""

from surefoot.page.core.frame_context import send

CONTROLS = {
    *("button", "link", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "treeitem", "checkbox", "radio"),
    *("switch", "textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider", "option"),
}
# Chromium's roles for which ARIA has no word.
NEAREST = {
    **dict.fromkeys(("Date", "DateTime", "InputTime", "ColorWell"), "textbox"),
    **dict.fromkeys(("DisclosureTriangle", "DisclosureTriangleGrouped"), "button"),
}
# The browser's own parts of a control, and the options of a native list, are no elements that a step can name.
HOLD = """function () {
  if (!(this instanceof Element) || this.closest("select") && this.localName !== "select") return 0;
  const { host } = this.getRootNode();
  return host?.matches("input, video, audio, details, select") ? 0 : surefoot.hold(this);
}"""


def compare(session):
    """For each control in every frame, Chromium's role and name, and Surefoot's."""
    return session.run_in_loop(_compare(session.executor.window.tab))


async def _compare(tab):
    pairs = []
    frames = [await tab.top()]
    for frame in frames:
        iframes = [iframe for iframe in await frame.call("framesIn") if not iframe["unseen"]]
        frames += [await tab.inside(frame.element(iframe["id"])) for iframe in iframes]
        for node in (await send(frame.session, "Accessibility.getFullAXTree", frameId=frame.frame_id))["nodes"]:
            role = node.get("role", {}).get("value")
            role = NEAREST.get(role, role)
            if node["ignored"] or role not in CONTROLS or "backendDOMNodeId" not in node:
                continue
            where = {"backendNodeId": node["backendDOMNodeId"], "executionContextId": frame.context_id}
            node_object = (await send(frame.session, "DOM.resolveNode", **where))["object"]["objectId"]
            held = await send(frame.session, "Runtime.callFunctionOn", objectId=node_object, functionDeclaration=HOLD)
            if handle := held["result"]["value"]:
                ours = await frame.element(handle).call("accessibility")
                pairs.append(((role, " ".join(node["name"]["value"].split())), (ours["role"], ours["name"])))
    return pairs
