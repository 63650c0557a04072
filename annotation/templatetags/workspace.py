"""Addresses and figures in the researcher's pages."""

from datetime import datetime
from typing import Any

from django import template
from django.template import RequestContext
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

from analysis.reports import cells

register = template.Library()
register.filter("count", cells.count)
register.filter("plural", cells.plural)


@register.simple_tag(takes_context=True)
def here(context: RequestContext, name: str, *arguments: Any) -> str:
    """The address of a page of this study."""
    return reverse(f"workspace:{name}", args=[context["study"].name, *arguments])


@register.simple_tag(takes_context=True)
def in_round(context: RequestContext, name: str, *arguments: Any) -> str:
    return here(context, name, context["round"].name, *arguments)


@register.simple_tag(takes_context=True)
def tab(context: RequestContext, title: str, name: str, *arguments: Any, also: str = "") -> str:
    """A link that is marked on its own page, and on the pages named in `also`."""
    page = context.request.resolver_match
    address = reverse(name, args=arguments)
    if page and (page.view_name == name or page.url_name in also.split()):
        current = "page" if page.view_name == name else "true"
        return format_html('<a href="{}" aria-current="{}">{}</a>', address, current, title)
    return format_html('<a href="{}">{}</a>', address, title)


@register.filter
def ago(moment: datetime | None) -> str:
    """Time since, which needs no time zone. The exact time is its title."""
    if moment is None:
        return ""
    recent = (timezone.now() - moment).total_seconds() < 60
    words = "just now" if recent else f"{timesince(moment, depth=1)} ago"
    exact = f"{moment:%Y-%m-%d %H:%M} UTC"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(timespec="seconds"), exact, words
    )
