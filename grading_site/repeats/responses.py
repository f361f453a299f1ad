"""A response as encrypted bytes, and back.

A response can hold a session cookie, a new API token or a student's text. Its key comes from the request and is never
stored, so nobody can read it from the database or a backup.
"""

import zlib

import msgspec
from django.http import HttpResponse
from nacl.secret import SecretBox


def encrypt(response: HttpResponse, key: bytes) -> bytes:
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    packed = msgspec.msgpack.encode([response.status_code, dict(response.headers), cookies, response.content])
    return bytes(SecretBox(key).encrypt(zlib.compress(packed)))


def decrypt(stored: bytes, key: bytes) -> HttpResponse:
    packed = zlib.decompress(SecretBox(key).decrypt(stored))
    status, headers, cookies, content = msgspec.msgpack.decode(packed)
    response = HttpResponse(content, status=status, headers=headers)
    for cookie in cookies:
        response.cookies.load(cookie)
    return response
