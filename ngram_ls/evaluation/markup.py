"""HTML construction in which every plain string is escaped."""

from collections.abc import Iterable
from html import escape


class Markup(str):
    """HTML that is already escaped. Only `render_element` and `join_markup` may create it from document text."""


def join_markup(children: Iterable[str]) -> Markup:
    """Return the concatenation of `children`, escaping each one that is not `Markup`."""
    return Markup("".join(child if isinstance(child, Markup) else escape(child) for child in children))


def render_element(name: str, *children: str, **attributes: object) -> Markup:
    """Return the element `name` with `children` and those `attributes` that are not None.

    In an attribute name, a trailing underscore is dropped (`class_`) and other underscores become hyphens.
    """
    attribute_text = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{attribute_text}>{join_markup(children)}</{name}>")
