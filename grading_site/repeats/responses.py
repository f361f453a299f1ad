"""A response as encrypted bytes, and back.

A response can hold a session cookie, a new API token or a student's text. Its key comes from the request and is never
stored, so nobody can read it from the database or a backup.
"""

import hashlib
import secrets
import zlib

import msgspec
from django.http import HttpResponse

NONCE_BYTES = 16


def encrypt(response: HttpResponse, key: bytes) -> bytes:
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    packed = msgspec.msgpack.encode([response.status_code, dict(response.headers), cookies, response.content])
    nonce = secrets.token_bytes(NONCE_BYTES)
    return nonce + _xor_keystream(zlib.compress(packed), key + nonce)


def decrypt(stored: bytes, key: bytes) -> HttpResponse:
    packed = zlib.decompress(_xor_keystream(stored[NONCE_BYTES:], key + stored[:NONCE_BYTES]))
    status, headers, cookies, content = msgspec.msgpack.decode(packed)
    response = HttpResponse(content, status=status, headers=headers)
    for cookie in cookies:
        response.cookies.load(cookie)
    return response


def _xor_keystream(data: bytes, seed: bytes) -> bytes:
    """SHAKE-256 as a stream cipher. The standard library has no other."""
    keystream = hashlib.shake_256(seed).digest(len(data))
    return (int.from_bytes(data, "big") ^ int.from_bytes(keystream, "big")).to_bytes(len(data), "big")
