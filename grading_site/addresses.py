"""The address that a class types to reach this site."""

import socket
from ipaddress import ip_address

import psutil
from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port

EVERYWHERE = ("0.0.0.0", "::")
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def network_addresses() -> list[str]:
    """This computer's IPv4 addresses, the likeliest classroom one first."""
    stats = psutil.net_if_stats()
    found = [
        ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and name in stats and stats[name].isup
    ]
    usable = [address for address in found if not address.is_loopback and not address.is_link_local]
    # Virtual adapters (virtual machines, containers) are their own network's gateway, at .1.
    return [str(address) for address in sorted(usable, key=lambda address: address.packed[-1] == 1)]


def class_url(request: HttpRequest) -> str:
    """A teacher at the server's own keyboard sees `localhost`, which would lead students nowhere."""
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC_URL}/"
    host, port = split_domain_port(request.get_host())
    if host in LOOPBACK and settings.SERVED_ON in EVERYWHERE and (addresses := network_addresses()):
        return f"http://{addresses[0]}{f':{port}' if port else ''}/"
    return request.build_absolute_uri("/")
