"""Keeps addresses that people supply away from the operator's own network.

The check is made on the address that a socket is about to connect to, so neither a spelling of
it, nor a name that resolves to it, nor a redirect gets around it.
"""

import socket
from contextvars import ContextVar
from ipaddress import IPv4Address, IPv6Network, ip_address
from typing import Any

# Whether the request that this task is making may connect to a private address.
private_allowed: ContextVar[bool] = ContextVar("private_allowed", default=False)

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")


class PrivateAddress(OSError):
    """An OSError, so that the client goes on to the host's other addresses."""


def is_public(text: str) -> bool:
    """Whether an IP address, or the IPv4 address wrapped in it, is on the open internet."""
    try:
        address = ip_address(text)
    except ValueError:
        return False
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast
    if address in _NAT64:
        return is_public(str(IPv4Address(address.packed[-4:])))
    if wrapped := address.ipv4_mapped or address.sixtofour:
        return is_public(str(wrapped))
    return address.is_global and address in _GLOBAL_UNICAST


def guarded_socket(info: tuple[Any, ...]) -> socket.socket:
    """A socket for one of `getaddrinfo`'s results. Raises `PrivateAddress`."""
    family, kind, protocol, _, address = info
    if not (private_allowed.get() or is_public(address[0])):
        raise PrivateAddress
    return socket.socket(family, kind, protocol)
