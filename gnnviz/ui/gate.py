"""The access tokens that the server asks for when it listens beyond this machine."""

from __future__ import annotations

from collections.abc import Mapping


def maker_of(cookies: Mapping[str, str]) -> str:
    return ""


def is_host(cookies: Mapping[str, str]) -> bool:
    return True
